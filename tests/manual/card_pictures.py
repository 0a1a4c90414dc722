"""Remakes the pictures on the Learn page from real models: python -m tests.manual.card_pictures"""

import numpy as np
from scipy.special import expit
from sklearn.tree import DecisionTreeClassifier

import svm_desktop as svm
from svm_desktop.contracts.resources import resource_path
from svm_desktop.data.generators import LABEL, GeneratorSettings, generate
from svm_desktop.data.samples import sample_table
from svm_desktop.views.theme import LIGHT
from tests.manual.svg_sketch import Sketch, colour

PICTURES = {}
CLOUDS = np.array([
    (-0.95, -0.35), (-0.3, 0.8), (-1.25, 0.3), (-1.6, -0.3), (-0.9, 0.75), (-1.65, 0.65),
    (0.55, -0.2), (0.75, -0.8), (1.15, 0.3), (1.25, -0.35), (1.65, 0.65), (1.7, -0.6),
])  # fmt: skip
SIDES = np.repeat([0, 1], 6)


def picture(name):
    """`name` is that of a lesson's file, or of a tool."""
    return lambda draw: PICTURES.setdefault(name, draw)


def shape(name, size, noise, seed=0, stretch=(1, 1)):
    table = generate(GeneratorSettings(name, size, noise, seed))
    codes = np.unique(table[LABEL], return_inverse=True)[1]
    return table[["x", "y"]].to_numpy() * stretch, codes


def fit(x, y, **settings):
    return svm.fit(x, y, scaling="none", **settings)


def widest():
    return fit(CLOUDS, SIDES, kernel="linear", C=1e4)


def normal_of(model):
    origin, *units = model.decision_function(np.array([[0.0, 0], [1, 0], [0, 1]]))
    return np.array(units) - origin


@picture("01-widest-margin")
def widest_margin():
    sketch = Sketch()
    sketch.model(widest())
    sketch.points(CLOUDS, SIDES, 2.8)
    return sketch


@picture("02-support-vectors")
def support_vectors():
    sketch, model = Sketch(), widest()
    sketch.model(model)
    sketch.points(CLOUDS, SIDES, 2.8, opacity=0.3)
    sketch.points(CLOUDS[model.support], SIDES[model.support], 3.4)
    sketch.rings(CLOUDS[model.support], 7)
    return sketch


@picture("forces")
def forces():
    sketch, model, x, y = Sketch(), widest(), CLOUDS, SIDES
    sketch.model(model)
    sketch.points(x, y, 2.8, opacity=0.3)
    normal, weights = normal_of(model), np.ravel(model.dual_coef)
    for at, weight in zip(model.support, weights / np.abs(weights).max(), strict=True):
        push = -1.1 * weight * normal / np.linalg.norm(normal)
        sketch.arrow(x[at] - push, x[at], colour(y[at]))
    sketch.rings(x[model.support], 2, LIGHT.text)
    return sketch


@picture("03-the-dual")
def dual():
    """The dual objective of two multipliers, and a climb along one of them at a time."""
    sketch, top, bend = Sketch(), np.array([0.75, 0.3]), np.array([[1, -1.15], [-1.15, 2.3]])
    hill = sketch.contours(lambda at: np.sqrt((((at - top) @ bend) * (at - top)).sum(axis=1)))
    for height in (2.3, 1.8, 1.35, 0.9, 0.45):
        sketch.fill(hill, -1, height, LIGHT.accent, 0.13)
    path = [np.array([-1.7, -0.9])]
    for axis in (0, 1) * 4:
        path.append(path[-1] - np.eye(2)[axis] * (bend @ (path[-1] - top))[axis] / bend[axis, axis])
    sketch.line(path)
    sketch.rings(path[:5], 1.6, LIGHT.text)
    sketch.rings(top, 4, LIGHT.base)
    return sketch


@picture("04-slack-and-c")
def slack():
    x = np.vstack([CLOUDS, [(0.45, 0.45), (-0.65, -0.7), (-0.1, 0.1)]])
    y = np.r_[SIDES, 0, 1, 1]
    sketch, model = Sketch(), fit(x, y, kernel="linear", C=2)
    sketch.model(model)
    normal, signs = normal_of(model), 2 * y - 1
    for at, sign, short in zip(x, signs, 1 - signs * model.decision_function(x), strict=True):
        if short > 0.05:
            sketch.line([at, at + sign * short * normal / (normal @ normal)], LIGHT.danger, 1.6)
    sketch.points(x, y, 2.8)
    return sketch


@picture("05-kernel-trick")
def kernel_trick():
    sketch = Sketch((-2, 2), (-0.9, 3.3))
    x = np.array([-1.7, -1.48, -1.28, -0.6, -0.25, 0.15, 0.55, 1.28, 1.5, 1.7])
    y, along = (np.abs(x) < 1).astype(int), np.linspace(-1.85, 1.85, 40)
    sketch.box(-2, 1, 2, 3.3, colour(0), 0.15)
    sketch.box(-2, -0.9, 2, 1, colour(1), 0.15)
    sketch.curve(along, along**2, LIGHT.muted, 0.8)
    for at in x:
        sketch.line([(at, -0.55), (at, at**2)], LIGHT.muted, 0.6, dashed=True)
    sketch.line([(-2, 1), (2, 1)])
    sketch.points(np.column_stack([x, 0 * x - 0.55]), y, opacity=0.45)
    sketch.points(np.column_stack([x, x**2]), y, 2.9)
    return sketch


def bumps_along(x, y, gamma):
    model = fit(x[:, None], y, gamma=gamma, C=100)
    along = np.linspace(-2, 2, 90)
    terms = np.ravel(model.dual_coef) * np.exp(-gamma * (along[:, None] - x[model.support]) ** 2)
    sketch = Sketch(up=np.array([-1.2, 1.2]) * max(np.abs(terms).max(), 1.3))
    for term, code in zip(terms.T, y[model.support], strict=True):
        sketch.area([[(-2, 0), *zip(along, term, strict=True), (2, 0)]], colour(code), 0.3)
    sketch.curve(along, model.decision_function(along[:, None]))
    sketch.points(np.column_stack([x, 0 * x]), y, 2.8)
    return sketch


@picture("06-gaussian-kernel")
def gaussian_kernel():
    return bumps_along(np.array([-1.4, -0.6, -0.05, 0.7, 1.4]), np.array([0, 1, 1, 0, 1]), 7)


@picture("07-overfitting")
def overfitting():
    sketch, (x, y) = Sketch(), shape("moons", 36, 0.38, 3, (1, 0.8))
    sketch.model(fit(x, y, gamma=14, C=100), band=False)
    sketch.points(x, y)
    return sketch


def regions(sketch, scores):
    for code in range(3):

        def lead(at, code=code):
            each = scores(at)
            return each[:, code] - np.delete(each, code, axis=1).max(axis=1)

        contours = sketch.contours(lead)
        sketch.fill(contours, 0, 1e9, colour(code), 0.2)
        sketch.level(contours, 0, width=1.2)


def one_against_rest(x, y, **settings):
    machines = [fit(x, y == code, **settings) for code in range(3)]
    return lambda at: np.column_stack([each.decision_function(at) for each in machines])


@picture("08-many-classes")
def many_classes():
    sketch, (x, y) = Sketch(), shape("blobs", 33, 0.1, 1, (1.25, 0.7))
    regions(sketch, one_against_rest(x, y, kernel="linear"))
    sketch.points(x, y)
    return sketch


@picture("09-grid-search")
def grid_search():
    x, y = shape("spirals", 120, 0.1)
    search = svm.grid_search(x, y, C=2.0 ** np.arange(-2, 12, 2), gamma=2.0 ** np.arange(-3, 10))
    scores = np.reshape(search.scores, (7, 13))
    sketch = Sketch((0, 13), (0, 7))
    for (up, across), share in np.ndenumerate((scores - scores.min()) / np.ptp(scores)):
        sketch.box(
            across + 0.04, up + 0.04, across + 0.96, up + 0.96, LIGHT.accent, 0.06 + 0.85 * share
        )
    up, across = np.unravel_index(scores.argmax(), scores.shape)
    sketch.rings([across + 0.5, up + 0.5], 4, LIGHT.base)
    return sketch


@picture("10-probabilities")
def probabilities():
    sketch, random = Sketch((-3.2, 3.2), (-0.2, 1.2)), np.random.default_rng(4)
    f, y = np.linspace(-2.9, 2.9, 26) + random.normal(0, 0.05, 26), random.random(26)
    y, along = (y < expit(1.8 * f)).astype(int), np.linspace(-3.2, 3.2, 60)
    for code in (0, 1):
        under = [(-3.2, 1 - code), *zip(along, expit(1.8 * along), strict=True), (3.2, 1 - code)]
        sketch.area([under], colour(code), 0.2)
    sketch.line([(-3.2, 0.5), (3.2, 0.5)], LIGHT.muted, 0.8, dashed=True)
    sketch.curve(along, expit(1.8 * along), width=1.8)
    sketch.points(np.column_stack([f, 1.18 * y - 0.09]), y)
    return sketch


@picture("11-other-classifiers")
def other_classifiers():
    random, y = np.random.default_rng(2), np.repeat([0, 1], 16)
    x = np.vstack([
        random.multivariate_normal((-0.85, 0.1), [[0.2, 0.1], [0.1, 0.18]], 16),
        random.multivariate_normal((0.9, -0.1), [[0.2, -0.05], [-0.05, 0.12]], 16),
    ])  # fmt: skip
    sketch, turn = Sketch(), np.linspace(0, 2 * np.pi, 50)
    circle = np.column_stack([np.cos(turn), np.sin(turn)])
    for code in (0, 1):
        own = x[y == code]
        for reach in (1, 2):
            ellipse = own.mean(axis=0) + reach * circle @ np.linalg.cholesky(np.cov(own.T)).T
            sketch.area([ellipse], colour(code), 0.14)
            sketch.line(ellipse, colour(code), 0.9)
    sketch.level(sketch.contours(fit(x, y, kernel="linear").decision_function), 0)
    sketch.points(x, y, 2)
    return sketch


@picture("12-regression")
def regression():
    table = generate(GeneratorSettings("wave", 36, 0.25, 1))
    x, y = table[["x"]].to_numpy(), table["y"].to_numpy()
    model = fit(x, y, task="regression", gamma=2, C=10, epsilon=0.33)
    sketch, along = Sketch((-1.55, 1.55), (-1.7, 1.7)), np.linspace(-1.55, 1.55, 60)
    edges = [np.column_stack([along, model.predict(along[:, None]) + e]) for e in (-0.33, 0, 0.33)]
    sketch.area([np.vstack([edges[0], edges[2][::-1]])], colour(0), 0.18)
    for edge in edges[::2]:
        sketch.line(edge, LIGHT.muted, 0.8, dashed=True)
    sketch.line(edges[1])
    sketch.points(table.to_numpy(), 0, 2)
    sketch.rings(table.to_numpy()[model.support], 4)
    return sketch


@picture("13-flattering-scores")
def flattering_scores():
    """Sixteen guessers on twenty points: the best of them looks skilled."""
    scores = np.random.default_rng(1).binomial(20, 0.5, 16) / 20
    sketch = Sketch((-0.8, 16.6), (0.1, scores.max() + 0.12))
    for at, score in enumerate(scores):
        style = (colour(1), 1) if at == scores.argmax() else (LIGHT.muted, 0.35)
        sketch.box(at, 0, at + 0.8, score, *style)
    sketch.line([(-1, 0.5), (17, 0.5)], width=1.2, dashed=True)
    sketch.rings([scores.argmax() + 0.4, scores.max() + 0.055], 2.6, colour(1), colour(1))
    return sketch


@picture("14-real-data")
def real_data():
    table = sample_table("penguins").dropna()
    x = table.filter(regex="bill_length|flipper").to_numpy(float)
    x, y = (x - x.mean(axis=0)) / x.std(axis=0), np.unique(table["species"], return_inverse=True)[1]
    sketch = Sketch((-2.5, 2.7), (-2.3, 2.4))
    regions(sketch, one_against_rest(x, y, gamma=0.3))
    sketch.points(x[::2], y[::2], 1.5)
    return sketch


@picture("margin")
def own_line():
    sketch = Sketch()
    sketch.level(sketch.contours(widest().decision_function), 0, LIGHT.muted, 1, dashed=True)
    sketch.area([[(-0.4, 1.2), (0.2, 1.2), (0.7, -1.2), (0.1, -1.2)]], LIGHT.accent, 0.18)
    sketch.line([(-0.1, 1.2), (0.4, -1.2)], LIGHT.accent, 2)
    sketch.rings([(0.025, 0.6), (0.275, -0.6)], 4.5, LIGHT.base, LIGHT.accent)
    sketch.points(CLOUDS, SIDES, 2.8)
    return sketch


def moons():
    x, y = shape("moons", 60, 0.12, 1, (1.1, 0.95))
    return x, y, fit(x, y, gamma=0.9, C=30)


@picture("support")
def support_only():
    sketch, (x, y, model) = Sketch(), moons()
    sketch.model(model)
    sketch.points(x, y, 1.8, opacity=0.25)
    sketch.points(x[model.support], y[model.support])
    sketch.rings(x[model.support])
    return sketch


@picture("explain")
def explain():
    sketch, (x, y, model), place = Sketch(), moons(), np.array([0.25, 0.1])
    sketch.level(sketch.contours(model.decision_function), 0, LIGHT.muted, 0.8)
    near = x[model.support]
    terms = np.abs(np.ravel(model.dual_coef)) * np.exp(-0.9 * ((near - place) ** 2).sum(axis=1))
    for at, code, term in zip(near, y[model.support], terms / terms.max(), strict=True):
        sketch.line([place, at], colour(code), 0.7 + 3.5 * term, opacity=0.75)
    sketch.points(x, y, 1.8, opacity=0.25)
    sketch.points(near, y[model.support], 2.8)
    sketch.rings(place, 4.5, LIGHT.base)
    return sketch


@picture("playback")
def playback():
    sketch, (x, y, model) = Sketch(), moons()
    for cost, opacity in ((0.05, 0.2), (0.4, 0.35), (2, 0.55)):
        earlier = fit(x, y, gamma=0.9 * opacity, C=cost * 10)
        sketch.level(sketch.contours(earlier.decision_function), 0, width=1, opacity=opacity)
    sketch.level(sketch.contours(model.decision_function), 0)
    sketch.points(x, y, 1.8)
    sketch.rings([1.6, 0.72], 11, LIGHT.accent, LIGHT.accent)
    sketch.area([[(1.51, 0.58), (1.51, 0.86), (1.75, 0.72)]], LIGHT.base, 1)
    return sketch


@picture("lift")
def lift():
    sketch, (x, y) = Sketch((-2.4, 2.4), (-0.45, 2.35)), shape("circles", 60, 0.06)

    def seen(flat, height):
        return np.column_stack([flat[:, 0] + 0.3 * flat[:, 1], height + 0.25 * flat[:, 1]])

    lifted, turn = seen(x, 1.1 * (x**2).sum(axis=1)), np.linspace(0, 2 * np.pi, 50)
    for radius in (0.45, 0.85, 1.2):
        ring = radius * np.column_stack([np.cos(turn), np.sin(turn)])
        sketch.line(seen(ring, 1.1 * radius**2), LIGHT.muted, 0.6, opacity=0.6)
    sketch.points(lifted[y == 1], 1, 2)
    plane = seen(np.array([(-1.7, -1.2), (1.7, -1.2), (1.7, 1.2), (-1.7, 1.2), (-1.7, -1.2)]), 0.8)
    sketch.area([plane], LIGHT.muted, 0.22)
    sketch.line(plane, width=1)
    sketch.points(lifted[y == 0], 0, 2)
    return sketch


@picture("kernel")
def kernel_matrix():
    sketch, order = Sketch((-6.5, 18.5), (-0.6, 13.5)), np.argsort(CLOUDS[:, 0])
    x, places = CLOUDS[order], np.arange(12) + 0.5
    for (i, j), value in np.ndenumerate(np.exp(-0.5 * ((x[:, None] - x) ** 2).sum(axis=2))):
        sketch.box(j + 0.04, 11.04 - i, j + 0.96, 11.96 - i, LIGHT.accent, 0.06 + 0.9 * value)
    sketch.points(np.column_stack([places, np.full(12, 12.7)]), SIDES[order], 2)
    sketch.points(np.column_stack([np.full(12, -0.7), places[::-1]]), SIDES[order], 2)
    return sketch


@picture("classes")
def claims():
    sketch, (x, y) = Sketch(), shape("blobs", 33, 0.05, 1, (1.25, 0.75))
    scores = one_against_rest(x, y, kernel="linear", C=3)
    for code in range(3):
        contours = sketch.contours(lambda at, code=code: scores(at)[:, code])
        sketch.fill(contours, 0, 1e9, colour(code), 0.2)
        sketch.level(contours, 0, colour(code))
    sketch.points(x, y, 2)
    return sketch


@picture("compare")
def compare():
    sketch, (x, y, model) = Sketch(), moons()
    sketch.points(x, y, 1.8, opacity=0.7)
    straight = fit(x, y, kernel="linear")
    sketch.level(sketch.contours(straight.decision_function), 0, colour(3), 2)
    tree = DecisionTreeClassifier(random_state=0).fit(x, y)
    sketch.level(sketch.contours(tree.predict), 0.5, colour(2), 1.6)
    sketch.level(sketch.contours(model.decision_function), 0, width=1.8)
    return sketch


@picture("side_view")
def side_view():
    sketch, f = Sketch((-2.6, 2.6), (-2.6, 2.6)), widest().decision_function(CLOUDS)
    sketch.box(-1, -2.6, 1, 2.6, LIGHT.muted, 0.14)
    sketch.line([(-2.6, 0), (2.6, 0)], LIGHT.muted, 0.8)
    for side in (-1, 1):
        sketch.line([(-2.6, side), (side, side), (side, 0)], LIGHT.muted, 0.8, dashed=True)
    sketch.line([(-2.6, -2.6), (2.6, 2.6)])
    sketch.line([(-1, 0), (1, 0)], LIGHT.accent, 2.6)
    sketch.points(np.column_stack([f, f]), SIDES, 2.8)
    return sketch


@picture("loss")
def losses():
    sketch, yf = Sketch((-2, 3), (-0.35, 3)), np.linspace(-2, 3, 51)
    sketch.line([(0, -0.35), (0, 3)], LIGHT.muted, 0.6, dashed=True)
    sketch.line([(-2, 1), (0, 1), (0, 0), (3, 0)], LIGHT.muted)
    sketch.curve(yf, np.log2(1 + np.exp(-yf)), colour(3), 1.8)
    sketch.curve(yf, np.maximum(0, 1 - yf), LIGHT.accent, 2.2)
    at = np.array([-0.8, 0.4, 1, 1.6, 2.1, 2.6])
    sketch.rings(np.column_stack([at, np.maximum(0, 1 - at)]), 2.4, LIGHT.base)
    return sketch


@picture("folds")
def folds():
    sketch = Sketch((-0.35, 5.3), (-0.45, 5.25))
    for turn, fold in np.ndindex(5, 5):
        style = (colour(1), 1) if turn == fold else (colour(0), 0.3)
        sketch.box(fold, 4 - turn, fold + 0.94, 4.8 - turn, *style)
    return sketch


@picture("bumps")
def bumps():
    return bumps_along(np.array([-1.3, -0.8, 0.1, 0.6, 1.4]), np.array([1, 1, 0, 0, 1]), 4)


@picture("default")
def default():
    """A page of text beside a margin, for a lesson or a tool that has no picture of its own."""
    sketch = Sketch((-2, 4.6), (-1.85, 1.85))
    sketch.model(widest())
    sketch.points(CLOUDS, SIDES)
    sketch.box(2, -1.9, 4.7, 1.9, LIGHT.base)
    sketch.line([(2.4, 1.15), (3.5, 1.15)], width=3)
    for up, end in ((0.55, 4.2), (0.1, 4.0), (-0.35, 4.2), (-0.8, 3.3)):
        sketch.line([(2.4, up), (end, up)], LIGHT.muted, 2, opacity=0.5)
    return sketch


def main():
    resource_path("cards").mkdir(exist_ok=True)
    for name, draw in PICTURES.items():
        resource_path("cards", f"{name}.svg").write_text(draw().svg(), "utf-8")


if __name__ == "__main__":
    main()
