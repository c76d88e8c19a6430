"""Quality control and minor-allele coding of SNPs, learned from the training people."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy.special import gammaln
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

# A rate that equals its threshold passes, however either was rounded.
SLACK = 1e-9
SNPS_AT_A_TIME = 1024


class SnpFilter(TransformerMixin, BaseEstimator):
    """Turns counts of any allele into counts of the minor one, and blanks unreliable SNPs.

    The filters are PLINK's `--geno`, `--maf` and `--hwe`, and use no labels. A SNP that fails one
    becomes a column of zeros, so that columns keep their places. A missing call gets the mean.

    Parameters
    ----------
    call_rate : float
        The least share of people with a call.
    frequency : float
        The least frequency of the minor allele.
    hardy_weinberg : float
        The least p-value of the exact test. Dosages are rounded for it.
    x_linked : sequence of int
        The columns on the X chromosome, where a man's 0 or 2 is one allele and the test is of
        women. If there are any, the last column of X is 1 for men, and is not returned.

    Attributes
    ----------
    support_ : ndarray of bool
        Which SNPs pass.
    flipped_ : ndarray of bool
        Which SNPs' counted allele is the major one, so that 2 - x is returned.
    fill_ : ndarray
        What a missing call becomes.
    call_rate_, frequency_, hardy_weinberg_ : ndarray
        Each SNP's value.
    """

    def __init__(
        self,
        call_rate: float = 0.9,
        frequency: float = 0.05,
        hardy_weinberg: float = 1e-6,
        x_linked: Sequence[int] = (),
    ) -> None:
        self.call_rate = call_rate
        self.frequency = frequency
        self.hardy_weinberg = hardy_weinberg
        self.x_linked = x_linked

    def fit(self, X: Any, y: Any = None) -> Self:
        X = validate_data(self, X, dtype=float, ensure_all_finite="allow-nan")
        counts = np.clip(X[:, :-1] if len(self.x_linked) else X, 0, 2)
        called, genotypes = ~np.isnan(counts), np.rint(counts)
        haploid = np.zeros(counts.shape, bool)
        haploid[:, list(self.x_linked)] = X[:, -1:] == 1
        # A man cannot be heterozygous on X, so such a call tells nothing of the frequency.
        copies = np.where(haploid, genotypes != 1, 2) * called
        counted = np.nansum(counts * copies, axis=0) / np.maximum(2 * copies.sum(axis=0), 1)

        self.flipped_ = counted > 0.5
        self.call_rate_ = called.mean(axis=0)
        self.frequency_ = np.minimum(counted, 1 - counted)
        self.fill_ = 2 * self.frequency_
        tallies = np.array([((genotypes == n) & ~haploid).sum(axis=0) for n in range(3)])
        batches = np.hsplit(tallies, range(SNPS_AT_A_TIME, tallies.shape[1], SNPS_AT_A_TIME))
        self.hardy_weinberg_ = np.concatenate([hardy_weinberg_p(*batch) for batch in batches])
        self.support_ = (
            (self.call_rate_ >= self.call_rate - SLACK)
            & (self.frequency_ >= self.frequency - SLACK)
            & (self.hardy_weinberg_ >= self.hardy_weinberg)
        )
        return self

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, dtype=float, ensure_all_finite="allow-nan")
        counts = X[:, : len(self.support_)]
        minor = np.where(self.flipped_, 2 - counts, counts)
        return np.where(np.isnan(minor), self.fill_, minor) * self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def hardy_weinberg_p(none: np.ndarray, one: np.ndarray, two: np.ndarray) -> np.ndarray:
    """The exact two-sided test, from each SNP's numbers of people with 0, 1 and 2 copies.

    It sums the chances of all tables with the same alleles that are no likelier than this one.
    """
    people, observed = none + one + two, np.minimum(none, two)
    minor = 2 * observed + one
    rare = np.arange(minor.max() // 2 + 1)[:, None]
    mixed = minor - 2 * rare
    possible = mixed >= 0
    log_factorial = gammaln(np.arange(people.max() + 1) + 1)
    cells = (rare, mixed * possible, (people - rare - mixed) * possible)
    log_chance = mixed * np.log(2) - sum(log_factorial[cell] for cell in cells)
    log_chance[~possible] = -np.inf
    chance = np.exp(log_chance - log_chance.max(axis=0))
    as_rare = chance <= chance[observed, np.arange(len(minor))] * (1 + SLACK)
    return (chance * as_rare).sum(axis=0) / chance.sum(axis=0)
