from tests.monkey.leaks import open_and_train, resource_usage


def test_opening_and_training_again_holds_on_to_nothing(app, tmp_path):
    open_and_train(app, tmp_path, 2, rows=60)
    before = resource_usage(app)
    open_and_train(app, tmp_path, 6, rows=60)
    after = resource_usage(app)
    assert after.threads <= before.threads
    assert after.qt_objects <= before.qt_objects
    assert after.results <= before.results
    assert after.python_objects <= before.python_objects + 400
