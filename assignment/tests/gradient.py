from otter.test_files import test_case

OK_FORMAT = False

name = "gradient"
points = 15

@test_case(points=1, hidden=False, 
    failure_message="With zero weights the probability is one half. The error is that probability minus the label.")
def test_gradient_worked_row(gradient):
    """The worked example with one row"""
    import numpy as np
    from checks import expect, require
    require(gradient, 'gradient')
    got = gradient(np.array([[3.0, 2.0]]), np.array([1]), np.zeros(2), 0.0)
    expect(got, (np.array([-1.5, -1.0]), -0.5), '(dw, db) for x = [3, 2], y = 1 and zero weights')

@test_case(points=2, hidden=False, 
    failure_message="Print your scores, probabilities and errors, and compare them with the columns of the worked table.")
def test_gradient_worked_table(gradient):
    """The worked example with three rows"""
    import numpy as np
    from checks import expect, require
    require(gradient, 'gradient')
    X = np.array([[3.0, 2.0], [0.0, 1.0], [3.0, 0.0]])
    got = gradient(X, np.array([1, 0, 0]), np.array([1.0, -1.0]), 1.0)
    expect(got, (np.array([0.8628, 0.0872]), 0.4543), '(dw, db) for the three worked rows')

@test_case(points=0, hidden=False, 
    failure_message="Operators such as *= and -= write into the caller's array. The cells below would then train on spoilt data.")
def test_gradient_leaves_the_table(gradient):
    """The worked rows are left as they were"""
    import numpy as np
    from checks import leaves_unchanged, require
    require(gradient, 'gradient')
    X = np.array([[3.0, 2.0], [0.0, 1.0], [3.0, 0.0]])
    leaves_unchanged(gradient, {'X': X, 'y': np.array([1, 0, 0]), 'w': np.array([1.0, -1.0]), 'b': 1.0})
