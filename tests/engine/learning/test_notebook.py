import pytest

from botfray import games


@pytest.mark.parametrize("game", games.IDS)
def test_state_draws_its_board(page, game):
    state = games.new(game, seed=1)
    for _ in range(20):
        seat = state.to_act()[0]
        state.apply(seat, state.legal_actions(seat)[0])
    page.set_content(state._repr_html_())
    board = page.frame_locator("iframe").locator("body > svg")
    assert board.get_attribute("aria-label")
    assert board.locator("text").count() > 4
