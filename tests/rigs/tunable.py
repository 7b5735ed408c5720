"""A bot whose best parameters are known. The further from them, the more often it resigns."""

from tests.rigs.bots import bot_source, write_bot

BEST = {"depth": 7, "c": 0.3}
SPANS = {"depth": 8, "c": 2.0}
MANIFEST = """
game = "tech"
variants = ["duel"]

[params]
depth = { default = 2, min = 1, max = 9 }
c = { default = 1.5, min = 0.0, max = 2.0 }
style = "plain"
"""
_ACT = f"""
params = turn.match.params
distance = 0.7 * sum(abs(params[name] - best) / {SPANS}[name] for name, best in {BEST}.items())
if turn.observation.phase == 1 and turn.observation.attempt == 1 and turn.rng.random() < distance:
    return RESIGN
"""
# In a match this short, little but the resigning counts.
SHORT = ("--option", "rounds=1", "--option", "random_opening=false")


def write_tunable_bot(folder, act=""):
    write_bot(folder, bot_source(act + _ACT))
    (folder / "bot.toml").write_text(MANIFEST)
    return folder
