"""Sentences about the posterior. Chains that fail their diagnostics give no conclusion."""

from collections.abc import Iterator

from wmtui.engine.capacity.hierarchical.posterior import WARM_UP, Posterior
from wmtui.engine.capacity.likelihood.population import PRIOR_MEAN, PRIOR_SD, PopulationPosterior
from wmtui.engine.multilevel.diagnostics import CHAINS, R_HAT_LIMIT
from wmtui.tui.document.wording import count, interval, listing, number

_NOTABLE_P_BEYOND = 0.01
_FEW_SUBJECTS = 20


def estimate(posterior: Posterior | PopulationPosterior, parameter: str) -> str:
    """As in `0.54 [0.19, 0.88]`."""
    row = posterior.summary.loc[parameter].to_dict()
    return f"{number(row['mean'])} {interval(row['hdi_low'], row['hdi_high'])}"


def so_far(posterior: Posterior) -> str:
    if not posterior.failing:
        return f"{correlation(posterior)} Estimating it from the trials…"
    return f"Sampling: {posterior.length:,} draws a chain so far. The diagnostics have yet to pass."


def correlation(posterior: Posterior) -> str:
    if posterior.failing:
        return convergence(posterior)
    rho = posterior.summary.loc["rho"].to_dict()
    zero = "includes" if rho["hdi_low"] <= 0 <= rho["hdi_high"] else "excludes"
    return (
        f"In the paper's hierarchical model of {count(len(posterior.subjects), 'subject')}, K_SD "
        f"and K_Pm correlated at {number(rho['mean'])}. The 95% highest-density interval (HDI), "
        f"{interval(rho['hdi_low'], rho['hdi_high'])}, {zero} zero."
    )


def from_trials(posterior: Posterior) -> Iterator[str]:
    if (found := posterior.from_trials) is None:
        return
    if found.passes:
        yield (
            f"Estimated from the trials, the two capacities correlated at {estimate(found, 'rho')}."
        )
    else:
        yield (
            "The chains of the estimate from the trials failed their diagnostics, so there is none."
        )


def population(posterior: Posterior) -> Iterator[str]:
    if not posterior.failing:
        yield (
            f"Mean capacity was {estimate(posterior, 'mu_sd')} by K_SD and "
            f"{estimate(posterior, 'mu_pm')} by K_Pm, with SDs across subjects of "
            f"{estimate(posterior, 'sigma_sd')} and {estimate(posterior, 'sigma_pm')}."
        )
        if posterior.p_beyond_set_sizes >= _NOTABLE_P_BEYOND:
            yield "The mean K_SD may exceed every set size, so its estimate depends on the prior."


def convergence(posterior: Posterior) -> str:
    if posterior.failing:
        return (
            f"No conclusion: after {posterior.length:,} draws a chain, "
            f"{listing(posterior.failing, 3)} still failed the diagnostics (R-hat under "
            f"{R_HAT_LIMIT}, {posterior.needed_ess:,} effective draws). Raise --max-draws."
        )
    summary = posterior.summary
    return (
        f"The chains passed their diagnostics after {posterior.length:,} draws each: R-hat was at "
        f"most {summary['r_hat'].max():.3f}, and every parameter had at least "
        f"{int(summary[['ess', 'ess_tail']].to_numpy().min()):,} effective draws."
    )


def cautions(posterior: Posterior) -> Iterator[str]:
    yield (
        "Go by the correlation from the trials. In simulations the paper's model found about 0.5 "
        "between capacities that were unrelated, and its interval seldom included zero."
    )
    if left_out := len(posterior.estimates.design) - len(posterior.subjects):
        yield (
            f"The model leaves out {count(left_out, 'subject')} with fewer than three set sizes "
            "at which responses were better than guessing."
        )
    if (beyond := posterior.p_beyond_set_sizes) >= _NOTABLE_P_BEYOND:
        yield (
            f"In {beyond:.0%} of draws the mean K_SD exceeds the largest set size. The SDs may not "
            "level off within this design, and then only the prior limits mu_sd and sigma_sd."
        )
    if len(posterior.subjects) < _FEW_SUBJECTS:
        yield (
            f"With {len(posterior.subjects)} subjects the prior has a marked effect on the SDs "
            "and the correlation. A wide interval is no evidence against a correlation."
        )


def methods(posterior: Posterior) -> str:
    kept = f", of which 1 in {posterior.thinning} was kept" if posterior.thinning > 1 else ""
    return (
        "The hierarchical model and priors of Bays (2018) were fitted to each subject's SDs (in "
        "degrees on the full circle, at their own set sizes) and K_Pm. The two capacities were "
        f"bivariate normal across subjects. Each of {CHAINS} chains of a collapsed "
        f"Metropolis-within-Gibbs sampler made {WARM_UP} warm-up draws and {posterior.length:,} "
        f"more{kept}. Convergence required a rank-normalised R-hat under {R_HAT_LIMIT} and bulk "
        f"and tail effective sample sizes of {posterior.needed_ess:,} for every population "
        "parameter (Vehtari et al., 2021). Estimates are posterior means with 95% highest-density "
        "intervals. The correlation was also estimated from the trials, under the slots model "
        "with lapses, response noise and separate capacities for guesses and for the plateau in "
        "SD. These were bivariate normal across subjects, with a uniform prior on the "
        f"correlation, normal({PRIOR_MEAN:g}, {PRIOR_SD:g}) on the means and "
        f"half-normal({PRIOR_SD:g}) on the SDs, and each subject entered by their profile "
        "likelihood."
    )
