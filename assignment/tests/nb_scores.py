from otter.test_files import test_case

OK_FORMAT = False

name = "nb_scores"
points = 15

@test_case(points=1, hidden=False, 
    failure_message="Print the priors, the two token totals and V, and compare them with the worked example.")
def test_nb_scores_worked_query(nb_scores):
    """The worked query"""
    from checks import expect, require
    require(nb_scores, 'nb_scores')
    aid = ['we need water now', 'need food and water', 'please send water here']
    docs = [text.split() for text in ['the road is open', 'food fair cancelled today', *aid]]
    got = nb_scores(docs, [0, 0, 1, 1, 1], ['need', 'water'])
    expect(got, [-7.272, -4.69], 'Scores of the worked query [need, water]', within=0.006)

@test_case(points=1, hidden=False, 
    failure_message="A token that is in no document still adds a term to each score, and leaves V as it was.")
def test_nb_scores_worked_unseen(nb_scores):
    """A word that is in no document"""
    from checks import expect, require
    require(nb_scores, 'nb_scores')
    aid = ['we need water now', 'need food and water', 'please send water here']
    docs = [text.split() for text in ['the road is open', 'food fair cancelled today', *aid]]
    got = nb_scores(docs, [0, 0, 1, 1, 1], ['tents'])
    expect(got, [-4.094, -3.843], 'Scores of the query [tents] on the worked documents', within=0.006)

@test_case(points=1, hidden=False, 
    failure_message="The tokens of a string are its characters. Round each finished score to 3 decimals.")
def test_nb_scores_small_strings(nb_scores):
    """Strings, and rounding"""
    from checks import expect, require
    require(nb_scores, 'nb_scores')
    got = nb_scores(['ab', 'bc', 'cd'], [0, 1, 1], 'bc')
    expect(got, [-3.989, -2.773], "nb_scores(['ab', 'bc', 'cd'], [0, 1, 1], 'bc')", within=1e-06)

@test_case(points=0, hidden=False, 
    failure_message="An empty query leaves the prior, which is a share of the documents. A token counts every time it occurs, in a document and in the query.")
def test_nb_scores_prior_and_repeats(nb_scores):
    """No tokens, and repeated tokens"""
    from checks import expect, require
    require(nb_scores, 'nb_scores')
    got = nb_scores([list('aaab'), ['b'], ['b', 'c']], [0, 1, 1], [])
    expect(got, [-1.099, -0.405], 'Scores of the empty query on [a, a, a, b], [b] and [b, c]', within=0.006)
    got = nb_scores([list('aaab'), ['b'], ['b', 'c']], [0, 1, 1], ['a', 'a'])
    expect(got, [-2.218, -3.989], 'Scores of the query [a, a] on those documents', within=0.006)
