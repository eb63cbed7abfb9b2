import pytest
from support.harness import Faulty

from plyforge import Budget, PairingError, PlyforgeError, load
from plyforge.agents import Agent


def test_a_spec_splits_into_algorithm_and_agent():
    agent = Agent.parse(" AlphaBeta: depth=4, eval=open_lines, plain=true, domain=real ")
    assert agent == Agent("alphabeta:plain=true", depth=4, eval="open_lines", domain="real")
    assert agent.budget == Budget(depth=4)
    assert agent.spec == "alphabeta:plain=true,depth=4,eval=open_lines,domain=real"
    assert Agent.parse(agent.spec) == agent


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("alphabet", "did you mean 'alphabeta'"),
        ("alphabeta:dpeth=2", "did you mean 'depth'"),
        ("mcts:time=0,5", "decimal point"),
        ("mcts:nodes=-1", "nodes must lie between"),
        ("mcts:domain=reel", "did you mean 'real'"),
        ("auto:plain=true", "no option 'plain'"),
    ],
)
def test_a_mistake_is_named(spec, message):
    with pytest.raises(PlyforgeError, match=message):
        Agent.parse(spec)


def test_an_agent_is_made_of_python_objects(tictactoe):
    def centre(state):
        return "b2" in state.pieces

    agent = Agent("minimax", depth=1, eval=centre)
    assert (agent.move(tictactoe.start), agent.spec) == ("b2", "minimax:depth=1,eval=centre")
    assert Agent(Faulty(after=9)).spec == "faulty:after=9"


def test_with_no_algorithm_one_is_chosen(nim):
    assert Agent.parse("auto:depth=5").move(nim.start) == "2"


def test_there_is_no_move_after_the_end(nim):
    with pytest.raises(PlyforgeError, match="over"):
        Agent("random").move(nim.state(moves="2 2 1"))


def test_a_pairing_is_checked():
    with pytest.raises(PairingError):
        Agent("minimax").searcher(load("pig"))
