from tests.papers.helpers import planned


def test_a_miss_of_the_rare_class_costs_1_and_a_false_alarm_costs_c_n():
    [unit] = planned("boosting", datasets=["hepatitis"], methods=["adac2"], repeats=1, negative_costs=[0.3])
    [task] = unit.work.tasks
    rare, common = sorted(set(unit.data.y), key=list(unit.data.y).count)

    assert unit.work.positive == rare
    assert task.setting == "0.3"
    assert task.costs[rare][common] == 1
    assert task.costs[common][rare] == 0.3


def test_the_papers_six_rules_get_the_studys_trees():
    trees = {"tree": "c45", "max_depth": 2, "resample": False, "start": "costs", "vote": "min-cost"}
    [unit] = planned("boosting", datasets=["hepatitis"], repeats=1, rounds=7, **trees)

    assert {task.method for task in unit.work.tasks} == {"adacost", "csb1", "csb2", "adac1", "adac2", "adac3"}
    assert all(task.params == {"n_estimators": 7, **trees} for task in unit.work.tasks)


def test_the_rules_share_their_random_numbers(boosting_study):
    # With equal costs these four rules are AdaBoost.
    at_equal_costs = boosting_study.scores[boosting_study.scores.setting == 1]
    costs = at_equal_costs.pivot(index=["dataset", "fold"], columns="method", values="cost")
    assert (costs[["adac1", "adac2", "adac3", "csb2"]].nunique(axis=1) == 1).all()
