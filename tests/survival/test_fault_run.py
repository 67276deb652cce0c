from benchmarks.fault_run import run_with_faults


def test_a_seeded_run_of_every_fault_ends_on_the_undisturbed_digest():
    outcome = run_with_faults(count=7, seed=1)
    assert len(outcome.faults) == 7
    assert outcome.takeovers >= 3
    assert outcome.digest == outcome.undisturbed_digest
    assert outcome.stored == (outcome.ticks, outcome.ticks)
    assert (outcome.matches_lost, outcome.wrong_results) == (0, {})
