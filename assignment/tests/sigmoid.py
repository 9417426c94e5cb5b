from otter.test_files import test_case

OK_FORMAT = False

name = "sigmoid"
points = 10

@test_case(points=1, hidden=False, 
    failure_message="The sigmoid of 0 is one half, and it rises towards 1. Check the sign of the exponent and your brackets.")
def test_sigmoid_worked_numbers(sigmoid):
    """The worked numbers"""
    from checks import expect, require
    require(sigmoid, 'sigmoid')
    expect(sigmoid(0), 0.5, 'sigmoid(0)')
    expect(sigmoid(0.833), 0.697, 'sigmoid(0.833)')

@test_case(points=1, hidden=False, 
    failure_message="An array of scores should give an array of probabilities. Functions in math take one number, while those in NumPy take whole arrays.")
def test_sigmoid_worked_array(sigmoid):
    """An array of the worked numbers"""
    import numpy as np
    from checks import expect, require
    require(sigmoid, 'sigmoid')
    got = sigmoid(np.array([-2.0, 2.0, 2.833, 4.0]))
    expect(got, np.array([0.1192, 0.8808, 0.9444, 0.982]), 'sigmoid of the array [-2, 2, 2.833, 4]')

@test_case(points=0, hidden=False, 
    failure_message="Work out what each step of your code gives for these scores. Naive Bayes will give long messages scores like them.")
def test_sigmoid_far_from_zero(sigmoid):
    """Scores far from zero"""
    import numpy as np
    from checks import expect, require
    require(sigmoid, 'sigmoid')
    with np.errstate(over='ignore'):
        got = sigmoid(np.array([-900.0, 900.0]))
    expect(got, np.array([0.0, 1.0]), 'sigmoid of the array [-900, 900]')
