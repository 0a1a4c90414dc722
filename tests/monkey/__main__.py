"""Plays random actions on the real window and reports each kind of fault once.

Every 250 actions it starts afresh with the next seed, so that a fault is quick to replay.
"""

import argparse
import faulthandler
import os
import re
from collections import Counter
from functools import partial

from PySide6.QtWidgets import QApplication

from tests.monkey.run import MonkeyRun

_ACTIONS_PER_SEED = 250


def main():
    parser = argparse.ArgumentParser("python -m tests.monkey", description=__doc__)
    parser.add_argument("--actions", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--verbose", action="store_true", help="print each action")
    parser.add_argument("--wishful", action="store_true", help="try to make noise score well")
    arguments = parser.parse_args()
    faulthandler.enable()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application = QApplication([])
    application.setQuitOnLastWindowClosed(False)
    say = partial(print, flush=True)
    counts, used, kinds = Counter(), Counter(), Counter()
    for seed, done in enumerate(range(0, arguments.actions, _ACTIONS_PER_SEED), arguments.seed):
        run = MonkeyRun(seed, say if arguments.verbose else None, arguments.wishful)
        run.play(min(_ACTIONS_PER_SEED, arguments.actions - done))
        for fault in run.faults:
            kinds[kind := _kind_of(fault)] += 1
            if kinds[kind] == 1:
                say(f"\n{fault}\n")
        counts, used = counts + run.counts, used + run.user.used
        say(f"Seed {seed}: {run.counts['actions']} actions, {len(run.faults)} faults")
    say(", ".join(f"{count:,} {what}" for what, count in counts.items()))
    say(f"{len(used):,} different controls and commands, {len(kinds)} kinds of fault")
    return int(bool(kinds))


def _kind_of(fault):
    return re.sub(r"\d+", "", fault.text.strip().splitlines()[-1])[:160]


raise SystemExit(main())
