from misclass._utils.seeds import derive


def test_seeds_are_those_of_the_first_release():
    """Every published score depends on them."""
    assert derive(0, "folds", 1) == 397463493


def test_the_words_of_a_purpose_do_not_run_together():
    assert derive("ab", "c") != derive("a", "bc")
