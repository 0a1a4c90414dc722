from tests.monkey.leaks import open_and_train, resource_usage


def test_opening_and_training_again_holds_on_to_nothing(app, tmp_path):
    open_and_train(app, tmp_path, 2, rows=60)
    before = resource_usage(app)
    open_and_train(app, tmp_path, 4, rows=60)
    between = resource_usage(app)
    open_and_train(app, tmp_path, 4, rows=60)
    after = resource_usage(app)
    assert after.threads <= before.threads
    assert after.qt_objects <= before.qt_objects
    assert after.results <= before.results
    # A leak grows in every round, while a library's cache fills once.
    counts = [each.python_objects for each in (before, between, after)]
    assert min(counts[1] - counts[0], counts[2] - counts[1]) <= 200
