from otter.test_files import test_case

OK_FORMAT = False

name = "evaluate"
points = 15

@test_case(points=1, hidden=False, 
    failure_message="Print your counts of true positives, false positives and false negatives. They should be 8, 2 and 8.")
def test_evaluate_worked_binary(evaluate):
    """The worked example with two classes"""
    import numpy as np
    from checks import expect, require
    require(evaluate, 'evaluate')
    got = evaluate(np.array([1] * 16 + [0] * 14), np.array([1] * 8 + [0] * 20 + [1] * 2))
    wanted = {'accuracy': 0.6667, 'precision': 0.8, 'recall': 0.5, 'f1': 0.6154}
    expect(got, wanted, 'evaluate with TP = 8, FP = 2, FN = 8 and TN = 12')

@test_case(points=1, hidden=False, 
    failure_message="When nothing is flagged, precision and F1 have a denominator of 0, and should be 0.")
def test_evaluate_flags_nothing(evaluate):
    """A classifier that flags nothing"""
    import numpy as np
    from checks import expect, require
    require(evaluate, 'evaluate')
    got = evaluate(np.array([1] + [0] * 99), np.array([0] * 100))
    wanted = {'accuracy': 0.99, 'precision': 0.0, 'recall': 0.0, 'f1': 0.0}
    expect(got, wanted, 'evaluate with one positive in 100 and nothing flagged')

@test_case(points=1, hidden=False, 
    failure_message="These labels come as lists. Compare your counts for each class with the worked table. Macro averages the scores, and micro adds up the counts.")
def test_evaluate_worked_averages(evaluate):
    """The worked example with three classes"""
    from checks import expect, require
    require(evaluate, 'evaluate')
    truth, guesses = ((0, 0, 0, 0, 0, 0, 1, 1, 1, 2), (0, 0, 0, 0, 0, 1, 1, 1, 0, 0))
    got = evaluate(list(truth), list(guesses), average='macro')
    wanted = {'accuracy': 0.7, 'precision': 0.4603, 'recall': 0.5, 'f1': 0.4786}
    expect(got, wanted, 'The macro average of the worked lists')
    got = evaluate(list(truth), list(guesses), average='micro')
    expect(got, dict.fromkeys(wanted, 0.7), 'The micro average of the worked lists')

@test_case(points=0, hidden=False, 
    failure_message="The cells below pass arrays, which have no count method and are added entry by entry.")
def test_evaluate_averages_of_arrays(evaluate):
    """The three classes again, as arrays"""
    import numpy as np
    from checks import expect, require
    require(evaluate, 'evaluate')
    truth, guesses = ((0, 0, 0, 0, 0, 0, 1, 1, 1, 2), (0, 0, 0, 0, 0, 1, 1, 1, 0, 0))
    for average, f1 in (('macro', 0.4786), ('micro', 0.7)):
        got = evaluate(np.array(truth), np.array(guesses), average=average)
        expect(got, {'accuracy': 0.7, 'f1': f1}, f'The {average} average of the worked arrays')
