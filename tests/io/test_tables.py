import io
import threading

import pyarrow as pa
import pyarrow.parquet as pq

from polyevent.io.tables import table_in


def test_no_other_thread_touches_the_stream_or_its_bytes():
    """One that wants the interpreter's lock while Python exits aborts the process (apache/arrow#34314)."""
    threads, reads, releases = set(), [], []

    class Watched(bytes):
        def __del__(self):
            threads.add(threading.get_ident())
            releases.append(len(self))

    class Stream(io.BytesIO):
        def read(self, *size):
            threads.add(threading.get_ident())
            reads.append(size)
            return Watched(super().read(*size))

    table = pa.table({"word": ["a", "b"], "count": [1, 2]})
    pq.write_table(table, saved := io.BytesIO(), compression="zstd")
    assert table_in(Stream(saved.getvalue())) == table
    assert threads == {threading.get_ident()}
    assert len(releases) == len(reads)
