"""The catalogue, and the pinned files behind it."""

import json
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal

from wmtui.datasets.listing import Listing

HOST = "https://raw.githubusercontent.com"
_KINDS: dict[str, Literal["change", "location"]] = {"rouder": "change", "dots": "location"}


@dataclass(frozen=True)
class PinnedFile:
    name: str
    url: str
    sha256: str


@dataclass(frozen=True)
class Study:
    name: str
    description: str
    subjects: int
    set_sizes: tuple[int, ...]
    citation: str
    pattern: str
    """Matches the names of its files in pins.json."""
    layout: Literal["ma-lab", "bays-lab", "oberauer", "pascucci", "rouder", "dots"] = "ma-lab"
    period: int = 360

    @property
    def listing(self) -> Listing:
        return Listing(
            self.name,
            _KINDS.get(self.layout, "circular"),
            "published",
            self.description,
            self.subjects,
            self.set_sizes,
            self.citation,
        )

    def files(self) -> list[PinnedFile]:
        pins = json.loads(Path(__file__).with_name("pins.json").read_bytes())
        return [
            PinnedFile(name, f"{HOST}/{repository}/{pin['commit']}/{pin['folder']}/{name}", sha256)
            for repository, pin in pins.items()
            for name, sha256 in pin["sha256"].items()
            if fnmatchcase(name, self.pattern)
        ]


_VAN_DEN_BERG = (
    "van den Berg, R., Shin, H., Chou, W.-C., George, R., & Ma, W. J. (2012). Variability in "
    "encoding precision accounts for visual short-term memory limitations. PNAS, 109, 8780–8785."
)
_ONE_TO_EIGHT = tuple(range(1, 9))

_BAYS2018 = (
    Study(
        "wilken2004",
        "Colour recall (Wilken & Ma 2004)",
        15,
        (1, 2, 4, 8),
        "Wilken, P., & Ma, W. J. (2004). A detection theory account of change detection. "
        "Journal of Vision, 4, 1120–1135.",
        "E1_*",
    ),
    Study(
        "zhang2008",
        "Colour recall (Zhang & Luck 2008)",
        8,
        (1, 2, 3, 6),
        "Zhang, W., & Luck, S. J. (2008). Discrete fixed-resolution representations in visual "
        "working memory. Nature, 453, 233–235.",
        "E2_*",
    ),
    Study(
        "bays2009",
        "Colour recall (Bays, Catalao & Husain 2009)",
        12,
        (1, 2, 4, 6),
        "Bays, P. M., Catalao, R. F. G., & Husain, M. (2009). The precision of visual working "
        "memory is set by allocation of a shared resource. Journal of Vision, 9(10), 7.",
        "E3_*",
    ),
    Study(
        "vandenberg2012-color",
        "Colour recall (van den Berg et al. 2012)",
        13,
        _ONE_TO_EIGHT,
        _VAN_DEN_BERG,
        "E[78]_*",
    ),
    Study(
        "vandenberg2012-orientation",
        "Orientation recall (van den Berg et al. 2012)",
        6,
        _ONE_TO_EIGHT,
        _VAN_DEN_BERG,
        "E9_*",
        period=180,
    ),
    Study(
        "bays2014",
        "Orientation recall, experiment 1 (Bays 2014)",
        8,
        (1, 2, 4, 8),
        "Bays, P. M. (2014). Noise in neural populations accounts for errors in working memory. "
        "Journal of Neuroscience, 34, 3632–3645.",
        "Exp1_bays2014.mat",
        layout="bays-lab",
        period=180,
    ),
)
_OTHERS = (
    Study(
        "oberauer2017",
        "Colour recall with the items' places (Oberauer & Lin 2017)",
        19,
        _ONE_TO_EIGHT,
        "Oberauer, K., & Lin, H.-Y. (2017). An interference model of visual working memory. "
        "Psychological Review, 124, 21–59. Experiment 1.",
        "colorwheel9.dat",
        layout="oberauer",
    ),
    Study(
        "pascucci2019",
        "Orientations in the order shown (Pascucci et al. 2019)",
        10,
        (1,),
        "Pascucci, D., Mancuso, G., Santandrea, E., Della Libera, C., Plomp, G., & Chelazzi, L. "
        "(2019). Laws of concatenated perception: Vision goes for novelty, decisions for "
        "perseverance. PLoS Biology, 17(3), e3000144. Experiment 2.",
        "Pascucci_*",
        layout="pascucci",
        period=180,
    ),
    Study(
        "rouder2008",
        "Change detection at three base rates (Rouder et al. 2008)",
        23,
        (2, 5, 8),
        "Rouder, J. N., Morey, R. D., Cowan, N., Zwilling, C. E., Morey, C. C., & Pratte, M. S. "
        "(2008). An assessment of fixed-capacity models of visual working memory. PNAS, 105, "
        "5975–5979.",
        "lk2clean.csv",
        layout="rouder",
    ),
    Study(
        "robbins2014",
        "Dot locations (Robbins, Hemmer & Tang 2014)",
        8,
        (),
        "Robbins, Hemmer & Tang (2014), CogSci 2014. Data as shared by Kleinschmidt & Hemmer "
        "(2018), osf.io/dqz73.",
        "dots2014_*",
        layout="dots",
    ),
)
STUDIES = {study.name: study for study in (*_BAYS2018, *_OTHERS)}

COLLECTIONS = {
    "bays2018": Listing(
        "bays2018",
        "circular",
        "collection",
        "Six of the eight studies in Bays (2018)",
        sum(study.subjects for study in _BAYS2018),
        _ONE_TO_EIGHT,
        "Bays, P. M. (2018). Failure of self-consistency in the discrete resource model of visual "
        "working memory. Cognitive Psychology. doi:10.1016/j.cogpsych.2018.05.002",
        tuple(study.name for study in _BAYS2018),
    )
}


def members(name: str) -> tuple[str, ...]:
    """The data sets that a name stands for."""
    return COLLECTIONS[name].members if name in COLLECTIONS else (name,)
