from tests.speed.peers import Target, across_sizes, in_turn, records

SIZE = 4096
SHORT = ("--size", SIZE, "--set", "steps=96")


def details(*settings, model="host", compiler="gcc", options=SHORT):
    chosen = ("--model", model, "--compiler", compiler, "--target", "cpu", "--variant", "tuned")
    sets = [word for setting in settings for word in ("--set", setting)]
    (record,) = records("amr", *chosen, *options, "--repetitions", 3, *sets)
    found = record["details"]
    figures = {name: found[name] for name in ("time_to_solution", "error", "imbalance")}
    return figures | found["seconds"] | {"rate": record["value"]}


def refinement_targets():
    # Particles would cost both the same. The run is long enough for the scheme's error to outgrow
    # that of interpolating between levels.
    options = ("--size", SIZE // 2, "--set", "particles=0")
    runs = in_turn(
        refined=lambda: details(options=options),
        uniform=lambda: details("levels=1", options=options),
    )
    refined, uniform = runs["refined"], runs["uniform"]
    seconds = uniform["time_to_solution"], refined["time_to_solution"]
    yield Target("time to solution, uniform fine grid / three levels", *seconds, "s", 3)
    errors = refined["error"], uniform["error"]
    yield Target(
        "  at the same accuracy: largest error, three levels / uniform", *errors, "", 0, 1.01
    )


def overhead_target(what, *settings, compiler):
    """Counts all the time that threads spend outside tasks and regridding, idle time included."""
    run = in_turn(run=lambda: details(*settings, compiler=compiler))["run"]
    seconds = run["waiting"], run["waiting"] + run["compute"]
    return Target(f"overhead, 64² patches, {what}, {compiler}", *seconds, "s", at_most=0.1)


def balance_targets():
    skewed = ("threads=1", "particles=400000")
    runs = in_turn(
        **{
            balance: lambda balance=balance: details(
                *skewed, f"balance={balance}", options=(*SHORT, "--ranks", 2)
            )["imbalance"]
            for balance in ("patches", "time")
        }
    )
    yield Target("skewed on two ranks: busiest / mean, equal patches", runs["patches"], 1, "", 1.25)
    yield Target("skewed on two ranks: busiest / mean, balanced", runs["time"], 1, "", at_most=1.1)


def symmetric_target():
    def rate(mode, threads):
        settings = f"mode={mode}", f"threads={threads}"
        return lambda: details(*settings, model="omp", compiler="clang")["rate"]

    rates = in_turn(host=rate("host", 1), native=rate("native", 1), both=rate("symmetric", 2))
    apart = rates["host"] + rates["native"]
    return Target("symmetric / host + native, a core each", rates["both"], apart, "Mcells/s", 0.85)


def rate_at(size):
    return details(options=("--size", size, "--set", "steps=32"))["rate"]


def targets():
    yield from refinement_targets()
    for compiler in ("gcc", "clang"):
        yield overhead_target("a task each, one thread", "batch=1", "threads=1", compiler=compiler)
        yield overhead_target("a task each, all threads", "batch=1", compiler=compiler)
        yield overhead_target("batches, all threads", compiler=compiler)
    yield from balance_targets()
    yield symmetric_target()
    # The mesh at SIZE fits a large cache, so it is no measure for one that does not.
    yield from across_sizes("tuned", rate_at, 2 * SIZE, (2560, 25600), "Mcells/s", 0.8)
