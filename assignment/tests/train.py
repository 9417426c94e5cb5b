from otter.test_files import test_case

OK_FORMAT = False

name = "train"
points = 20

@test_case(points=1, hidden=False, 
    failure_message="Start from zeros, and move both w and b against the gradient.")
def test_train_worked_step(train):
    """The worked step, under each label"""
    import numpy as np
    from checks import expect, require
    require(train, 'train')
    got = train(np.array([[3.0, 2.0]]), np.array([1]), lr=0.1, epochs=1)
    expect(got, (np.array([0.15, 0.1]), 0.05), '(w, b) after one step on x = [3, 2], y = 1')
    got = train(np.array([[3.0, 2.0]]), np.array([0]), lr=0.1, epochs=1)
    expect(got, (np.array([-0.15, -0.1]), -0.05), '(w, b) after one step on x = [3, 2], y = 0')

@test_case(points=1, hidden=False, 
    failure_message="Each epoch needs a new gradient, taken at the latest w and b.")
def test_train_worked_epochs(train):
    """Two epochs"""
    import numpy as np
    from checks import expect, require
    require(train, 'train')
    got = train(np.array([[3.0, 2.0]]), np.array([1]), lr=0.1, epochs=2)
    expect(got, (np.array([0.2495, 0.1664]), 0.0832), '(w, b) after two epochs on x = [3, 2], y = 1')

@test_case(points=1, hidden=False, 
    failure_message="Three rows in batches of 2 make two steps, on 2 rows and then on 1. The rows here are alike, so the order does not matter.")
def test_train_worked_batches(train):
    """A full batch and a short one"""
    import numpy as np
    from checks import expect, require
    require(train, 'train')
    got = train(np.array([[3.0, 2.0]] * 3), np.array([0, 0, 0]), lr=0.1, epochs=1, batch_size=2)
    wanted = (np.array([-0.2495, -0.1664]), -0.0832)
    expect(got, wanted, '(w, b) after one epoch on three copies of x = [3, 2], y = 0')
