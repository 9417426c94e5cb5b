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

@test_case(points=0, hidden=False, 
    failure_message="Without a batch size, each epoch is one step on all the rows, at the rate that was passed in.")
def test_train_another_rate(train):
    """Three different rows, at another rate"""
    import numpy as np
    from checks import expect, require
    require(train, 'train')
    X = np.array([[3.0, 2.0], [0.0, 1.0], [3.0, 0.0]])
    got = train(X, np.array([1, 0, 0]), lr=1.5, epochs=2)
    expect(got, (np.array([0.0, 0.4378]), -0.5), '(w, b) after two epochs at lr = 1.5 on the three worked rows')

@test_case(points=0, hidden=False, 
    failure_message="Here each row has a feature of its own, so its weight moves only when that row is visited, and towards its label. One random order must serve both X and y.")
def test_train_shuffles_rows_whole(train):
    """Shuffled rows keep their labels"""
    import numpy as np
    from checks import is_pair, require
    require(train, 'train')
    got = train(np.eye(30), np.arange(30) % 2, epochs=1, batch_size=6)
    assert is_pair(got) and np.shape(got[0]) == (30,), 'The result should be (w, b), with w of shape (d,).'
    towards_label = np.sign(got[0]) * np.tile([-1, 1], 15)
    assert (towards_label >= 0).all(), 'Some rows were trained towards the wrong label.'
    assert towards_label.all(), 'Some rows were never visited.'

@test_case(points=0, hidden=False, 
    failure_message="Shuffle the row numbers, or a copy. The cells below rely on the order of the training set.")
def test_train_leaves_the_data(train):
    """X and y are left as they were"""
    import numpy as np
    from checks import leaves_unchanged, require
    require(train, 'train')
    leaves_unchanged(train, {'X': np.eye(12), 'y': np.arange(12) % 2}, epochs=1, batch_size=4)
