"""The literature behind each method, numbered in the order in which a report cites it."""

from __future__ import annotations

REFERENCES = {
    "svc": "Cortes C, Vapnik V. Support-vector networks. Machine Learning, 1995.",
    "svr": "Smola AJ, Schölkopf B. A tutorial on support vector regression. Statistics and "
    "Computing, 2004.",
    "one_class": "Schölkopf B, Platt JC, Shawe-Taylor J, Smola AJ, Williamson RC. Estimating the "
    "support of a high-dimensional distribution. Neural Computation, 2001.",
    "smo": "Platt JC. Fast training of support vector machines using sequential minimal "
    "optimization. In: Advances in Kernel Methods: Support Vector Learning. MIT Press, 1999.",
    "working_set": "Fan RE, Chen PH, Lin CJ. Working set selection using second order information "
    "for training support vector machines. Journal of Machine Learning Research, 2005.",
    "platt": "Platt JC. Probabilistic outputs for support vector machines and comparisons to "
    "regularized likelihood methods. In: Advances in Large Margin Classifiers. MIT Press, 2000.",
    "coupling": "Wu TF, Lin CJ, Weng RC. Probability estimates for multi-class classification by "
    "pairwise coupling. Journal of Machine Learning Research, 2004.",
    "snv": "Barnes RJ, Dhanoa MS, Lister SJ. Standard normal variate transformation and "
    "de-trending of near-infrared diffuse reflectance spectra. Applied Spectroscopy, 1989.",
    "msc": "Geladi P, MacDougall D, Martens H. Linearization and scatter-correction for "
    "near-infrared reflectance spectra of meat. Applied Spectroscopy, 1985.",
    "savgol": "Savitzky A, Golay MJE. Smoothing and differentiation of data by simplified least "
    "squares procedures. Analytical Chemistry, 1964.",
    "baseline": "Baek SJ, Park A, Ahn YJ, Choo J. Baseline correction using asymmetrically "
    "reweighted penalized least squares smoothing. Analyst, 2015.",
    "pqn": "Dieterle F, Ross A, Schlotterbeck G, Senn H. Probabilistic quotient normalization as "
    "robust method to account for dilution of complex biological mixtures. Application in 1H NMR "
    "metabonomics. Analytical Chemistry, 2006.",
    "rfe": "Guyon I, Weston J, Barnhill S, Vapnik V. Gene selection for cancer classification "
    "using support vector machines. Machine Learning, 2002.",
    "words": "Salton G, Buckley C. Term-weighting approaches in automatic text retrieval. "
    "Information Processing & Management, 1988.",
    "selection_bias": "Ambroise C, McLachlan GJ. Selection bias in gene extraction on the basis of "
    "microarray gene-expression data. Proceedings of the National Academy of Sciences, 2002.",
    "nested": "Varma S, Simon R. Bias in error estimation when using cross-validation for model "
    "selection. BMC Bioinformatics, 2006.",
    "conformal": "Vovk V, Gammerman A, Shafer G. Algorithmic Learning in a Random World. "
    "Springer, 2005.",
    "cross_conformal": "Vovk V. Cross-conformal predictors. Annals of Mathematics and Artificial "
    "Intelligence, 2015.",
    "wilson": "Wilson EB. Probable inference, the law of succession, and statistical inference. "
    "Journal of the American Statistical Association, 1927.",
    "clopper": "Clopper CJ, Pearson ES. The use of confidence or fiducial limits illustrated in "
    "the case of the binomial. Biometrika, 1934.",
    "delong": "DeLong ER, DeLong DM, Clarke-Pearson DL. Comparing the areas under two or more "
    "correlated receiver operating characteristic curves: a nonparametric approach. Biometrics, "
    "1988.",
    "satterthwaite": "Satterthwaite FE. An approximate distribution of estimates of variance "
    "components. Biometrics Bulletin, 1946.",
    "brier": "Brier GW. Verification of forecasts expressed in terms of probability. Monthly "
    "Weather Review, 1950.",
    "permutation": "Ojala M, Garriga GC. Permutation tests for studying classifier performance. "
    "Journal of Machine Learning Research, 2010.",
    "paired": "Nadeau C, Bengio Y. Inference for the generalization error. Machine Learning, 2003.",
    "forest": "Breiman L. Random forests. Machine Learning, 2001.",
    "pls": "Wold S, Sjöström M, Eriksson L. PLS-regression: a basic tool of chemometrics. "
    "Chemometrics and Intelligent Laboratory Systems, 2001.",
    "ridge": "Hoerl AE, Kennard RW. Ridge regression: biased estimation for nonorthogonal "
    "problems. Technometrics, 1970.",
    "isolation": "Liu FT, Ting KM, Zhou ZH. Isolation forest. IEEE International Conference on "
    "Data Mining, 2008.",
    "neighbours": "Ramaswamy S, Rastogi R, Shim K. Efficient algorithms for mining outliers from "
    "large data sets. ACM SIGMOD International Conference on Management of Data, 2000.",
    "sklearn": "Pedregosa F, Varoquaux G, Gramfort A, et al. Scikit-learn: machine learning in "
    "Python. Journal of Machine Learning Research, 2011.",
    "dome": "Walsh I, Fishman D, Garcia-Gasulla D, et al. DOME: recommendations for supervised "
    "machine learning validation in biology. Nature Methods, 2021.",
    "tripod": "Collins GS, Moons KGM, Dhiman P, et al. TRIPOD+AI statement: updated guidance for "
    "reporting clinical prediction models that use regression or machine learning methods. BMJ, "
    "2024.",
}


class Citations:
    """Call it with keys of REFERENCES, in the order of the text: `cite("svc")` gives "[1]"."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def __call__(self, *keys: str) -> str:
        numbers = [self._numbers.setdefault(key, len(self._numbers) + 1) for key in keys]
        return f"[{', '.join(map(str, sorted(numbers)))}]"

    @property
    def references(self) -> list[str]:
        return [REFERENCES[key] for key in self._numbers]
