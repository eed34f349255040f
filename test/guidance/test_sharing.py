from types import SimpleNamespace

from support.memories import lattice_memory, memory_of

from minimax_nav.guidance.sharing import Sharing


def test_news_does_not_wait_for_the_turn_of_a_large_memory():
    known = [lattice_memory(100)]  # 560 kB, so its turn comes every 5.6 s
    navigator = SimpleNamespace(revision=0, memory=lambda: known[-1])
    sharing, sent = Sharing(navigator), []
    for second in range(7):
        sent.append(sharing.due(second))
        known.append(known[-1].merged(memory_of((500, second, 1))))
        navigator.revision += 1
    assert [memory.pass_count for memory in sent] == [10_000, 1, 2, 3, 4, 5, 10_006]
