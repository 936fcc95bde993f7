"""The works that several analyses cite."""

VEHTARI_2021 = (
    "Vehtari, A., Gelman, A., Simpson, D., Carpenter, B., & Bürkner, P.-C. (2021). "
    "Rank-normalization, folding, and localization: An improved R-hat for assessing convergence "
    "of MCMC. Bayesian Analysis, 16(2), 667–718. doi:10.1214/20-BA1221"
)
