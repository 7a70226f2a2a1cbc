import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from monitor.hesitancy import context, structure
from monitor.hesitancy.nodes import roles

edge_lists = st.lists(st.tuples(st.integers(0, 14), st.integers(0, 14), st.integers(1, 4)), max_size=30)


def weighted(edges, size=15):
    graph = nx.empty_graph(size)
    graph.add_weighted_edges_from(edge for edge in edges if edge[0] != edge[1])
    return graph


def matrix(graph):
    found = nx.to_scipy_sparse_array(graph, sorted(graph), dtype=float)
    return sparse.csr_array((found.data, found.indices.astype("i4"), found.indptr.astype("i4")), found.shape)


def contexts_of(graph, seeds=None):
    seeds = np.arange(len(graph)) if seeds is None else np.array(seeds)
    return context.contexts(matrix(graph), seeds, np.arange(len(graph)))


@pytest.mark.parametrize("seed", range(3))
def test_the_push_converges_on_the_pagerank_of_networkx(seed):
    graph = nx.barabasi_albert_graph(60, 2, seed)
    for number, edge in enumerate(graph.edges):
        graph.edges[edge]["weight"] = 1 + number % 3
    seeds = np.array([0, 7, 59])
    pushed = context.pagerank(matrix(graph), seeds, steps=120, tolerance=1e-10).toarray()
    for row, node in zip(pushed, seeds, strict=True):
        exact = nx.pagerank(graph, 0.85, {node: 1}, tol=1e-12, max_iter=500)
        assert row == pytest.approx([exact[other] for other in range(60)], abs=1e-6)


def test_two_steps_find_most_of_the_exact_top_seven():
    graph = nx.barabasi_albert_graph(300, 2, 0)
    shares = []
    for seed, *members in contexts_of(graph, range(0, 300, 10)).nodes.tolist():
        exact = nx.pagerank(graph, 0.85, {seed: 1})
        del exact[seed]
        shares.append(sum(exact.get(node, 0) for node in members) / sum(sorted(exact.values())[-7:]))
    assert np.mean(shares) > 0.9


def test_a_context_is_ordered_by_intimacy_and_knows_its_hops():
    found = contexts_of(weighted([(0, 1, 1), (0, 2, 5), (2, 3, 1)], size=5), [0, 4])
    assert found.nodes.tolist() == [[0, 2, 1, 3, -1, -1, -1, -1], [4] + [-1] * 7]
    assert found.hops[0, :4].tolist() == [0, 1, 1, 2]


def test_the_push_stops_at_a_hub_but_not_at_its_own_seed():
    hub, fan = contexts_of(nx.star_graph(1000), [0, 5]).nodes.tolist()
    assert hub == list(range(8))
    assert fan == [5, 0] + [-1] * 6


@given(edge_lists, edge_lists)
def test_a_context_changes_only_with_its_surroundings(edges, more):
    graphs = weighted(edges), weighted(edges + more[:2])
    before, after = (context.surroundings(matrix(graph), np.arange(15)) for graph in graphs)
    old, new = (contexts_of(graph) for graph in graphs)
    same = before == after
    assert (old.nodes[same] == new.nodes[same]).all()
    assert (old.hops[same] == new.hops[same]).all()


def test_a_role_means_the_same_in_any_graph():
    star = nx.star_graph(5)
    alone, among_others = roles(matrix(star)), roles(matrix(nx.disjoint_union(nx.path_graph(9), star)))
    assert alone.tolist() == among_others[9:].tolist()
    assert len({alone[0], alone[1], among_others[0], among_others[4]}) == 4


@given(edge_lists)
def test_the_measures_are_those_of_networkx(edges):
    graph = weighted([*edges, (0, 1, 1)])
    found = structure.measures(matrix(graph))
    graph.remove_nodes_from(list(nx.isolates(graph)))
    assert found == pytest.approx(
        {
            "nodes": len(graph),
            "edges": graph.size(),
            "average_degree": 2 * graph.size() / len(graph),
            "clustering": nx.average_clustering(graph),
            "density": nx.density(graph),
            "transitivity": nx.transitivity(graph),
        }
    )


@pytest.mark.parametrize("most_edges", [10**6, 100], ids=["whole", "folded into hubs"])
def test_communities_are_the_planted_ones_largest_first(monkeypatch, most_edges):
    monkeypatch.setattr(structure, "_MOST_LOUVAIN_EDGES", most_edges)
    monkeypatch.setattr(structure, "_CENTRES", 40)
    graph = nx.disjoint_union(nx.complete_graph(20), nx.complete_graph(25))
    graph.add_edges_from([(0, 20), (1, 45), (46, 47)])
    graph.add_node(48)
    found = structure.communities(matrix(graph))
    assert found.tolist() == [1] * 20 + [0] * 25 + [1, 2, 2, -1]
    parts = [np.flatnonzero(found == number).tolist() for number in range(-1, 3)]
    between = structure.contracted(matrix(graph), found + 1)
    assert structure.modularity(between) == pytest.approx(nx.community.modularity(graph, parts))
