"""Seven Gaussian fits against SVC, scikit-learn-intelex and a random forest."""

from tests.benchmarks import programs, sets
from tests.benchmarks.measuring import geometric_mean, ratio
from tests.benchmarks.programs import measured

SETS = ("spam", "dna", "satellite", "mnist5k", "letter", "letter2", "shuttle")
PEERS = {"SVC": programs.svc, "intelex": programs.intelex, "the forest": programs.forest}


def run(report):
    tables = {name: sets.raw(name) for name in SETS}
    report.note(f"Default settings. {programs.LEGEND}")
    compare(report, tables, PEERS)
    if report.wants_slow("the same sets at C = 10"):
        report.note("With C = 10.")
        compare(report, tables, {"SVC": programs.svc}, C=10.0)


def compare(report, tables, peers, **options):
    report.table("set", "ours", *peers)
    ratios, first_tries, agreements = {peer: [] for peer in peers}, [], []
    for name, table in tables.items():
        own = measured(programs.ours, *table, **options)
        others = {peer: measured(program, *table, **options) for peer, program in peers.items()}
        report.row(name, *programs.cells(own, *others.values()))
        agreements.append(programs.agreement(own, others["SVC"]))
        first_tries.append(others["SVC"].first / own.first)
        for peer, other in others.items():
            ratios[peer] += [other.seconds / own.seconds] if other else []
    report.note(f"By first tries alone, SVC's mean is {ratio(geometric_mean(first_tries))}.\n")
    report.target("SVC, geometric mean", geometric_mean(ratios["SVC"]), at_least=10)
    for peer, found in ratios.items():
        if found:
            report.target(f"{peer}, least ratio", min(found), at_least=4 if peer == "SVC" else 1)
    report.target("least agreement with SVC", 100 * min(agreements), at_least=99.5, unit=" %")
