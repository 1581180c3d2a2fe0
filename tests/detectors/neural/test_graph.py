import torch

from polyevent.detectors.neural.graph import GraphLayer


def test_the_layer_equals_a_plain_loop():
    torch.manual_seed(0)
    layer, states = GraphLayer(5, 4), torch.randn(7, 5)
    arcs = [(1, 0), (1, 2), (2, 3), (1, 4), (6, 5)]  # (head, dependent), in two sentences
    edges = [(0, head, dependent) for head, dependent in arcs] + [(1, dependent, head) for head, dependent in arcs]
    expected = torch.zeros(7, 4)
    for kind, sender, receiver in edges + [(2, word, word) for word in range(7)]:
        rows = slice(4 * kind, 4 * kind + 4)
        gate = torch.sigmoid(states[sender] @ layer.gates.weight[kind] + layer.gates.bias[kind])
        expected[receiver] += gate * (layer.messages.weight[rows] @ states[sender] + layer.messages.bias[rows])
    heads, dependents = torch.tensor(arcs).T
    torch.testing.assert_close(layer(states, dependents, heads), expected.relu())
