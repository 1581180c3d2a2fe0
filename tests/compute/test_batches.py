import itertools

from polyevent import Document
from polyevent.compute.batches import batch_documents


def test_a_batch_ends_at_either_limit_and_no_document_is_lost():
    documents = [Document(str(number), "a" * size) for number, size in enumerate([1, 1, 1, 4, 6, 50, 0])]
    assert [[d.id for d in batch] for batch in batch_documents(documents, 3, 10)] == [
        ["0", "1", "2"],
        ["3", "4"],
        ["5"],
        ["6"],
    ]
    assert len(next(batch_documents(itertools.cycle(documents), 3, 10))) == 3
