from otter.test_files import test_case

OK_FORMAT = False

name = "loss"
points = 10

@test_case(points=1, hidden=False, 
    failure_message="The loss of one example is minus the natural log of the probability given to its true label.")
def test_loss_worked_review(loss):
    """The worked review, under each label"""
    import numpy as np
    from checks import expect, require
    require(loss, 'loss')
    expect(loss(np.array([1]), np.array([0.7])), 0.3567, 'loss for label 1 at probability 0.7')
    expect(loss(np.array([0]), np.array([0.7])), 1.204, 'loss for label 0 at probability 0.7')

@test_case(points=1, hidden=False, 
    failure_message="Several examples give one number, the mean of their losses.")
def test_loss_worked_mean(loss):
    """The mean of three examples"""
    import numpy as np
    from checks import expect, require
    require(loss, 'loss')
    got = loss(np.array([1, 1, 1]), np.array([0.9, 0.1, 0.01]))
    expect(got, 2.3377, 'loss for labels [1, 1, 1] at probabilities [0.9, 0.1, 0.01]')

@test_case(points=0, hidden=False, 
    failure_message="Each example is scored against its own label. A probability of exactly 0 or 1 needs the guard, at both ends.")
def test_loss_mixed_and_certain(loss):
    """Both labels at once, and probabilities of exactly 0 and 1"""
    import numpy as np
    from checks import expect, require
    require(loss, 'loss')
    got = loss(np.array([1, 0, 0]), np.array([0.9, 0.7, 0.1]))
    expect(got, 0.4716, 'loss for labels [1, 0, 0] at probabilities [0.9, 0.7, 0.1]')
    got = loss(np.array([1, 0]), np.array([1.0, 0.0]))
    expect(got, 0.0, 'loss for labels [1, 0] at probabilities [1, 0]')
    got = loss(np.array([1, 0]), np.array([0.0, 1.0]))
    assert np.isfinite(got).all(), 'The loss for labels [1, 0] at probabilities [0, 1] is not finite.'
