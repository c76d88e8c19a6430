"""What the headline model chose in each fold. It is only ever drawn, and feeds into no fit."""

from collections import Counter

from sklearn.svm import SVC

from alzflow.methods.joint_selection import JointSparseSelector
from alzflow.methods.sharing import Remembered
from alzflow.papers.plan import Findings, Request
from alzflow.papers.sheng2022.inputs import IMAGING, Inputs
from alzflow.papers.sheng2022.names import SNP


class Record:
    def __init__(self, request: Request, inputs: Inputs) -> None:
        self._request, self._inputs = request, inputs
        self._genes = request.sample.snps.get("gene", {})
        self._choices: list[dict] = []
        self._events: Counter[str] = Counter()

    def add(self, preparation: Remembered, selector: JointSparseSelector, svm: SVC) -> None:
        """A feature that is multiplied by zero does not count as chosen."""
        inputs, steps = self._inputs, preparation.transformer_.named_transformers_
        features, split = inputs.imaging + inputs.snps, len(inputs.imaging)
        chosen = selector.selected_[selector.weights_ > 0]
        choice = {
            "gamma1": selector.gamma1,
            "gamma2": selector.gamma2,
            "c": svm.C,
            "regions": [list(features[at]) for at in chosen if at < split],
            "snps": [features[at].feature for at in chosen if at >= split],
        }
        if inputs.imaging:
            dropped = steps[IMAGING].dropped_covariates_
            covariates = self._request.settings["covariates"]
            for reason in dict.fromkeys(dropped.values()):
                names = ", ".join(covariates[at] for at in dropped if dropped[at] == reason)
                self._events[f"there was no adjustment for {names} ({reason})"] += 1
        if inputs.snps:
            choice["snps_passed"] = int(steps[SNP][0].support_.sum())
            if not choice["snps_passed"]:
                self._events["no SNP passed the filters"] += 1
        if not selector.coef_.any():
            self._events["every weight was zero, so the Fisher score alone chose"] += 1
        self._choices.append(choice)

    def findings(self) -> Findings:
        chosen = sorted({snp for choice in self._choices for snp in choice["snps"]})
        details = {
            "n_imaging": len(self._inputs.imaging),
            "n_snps": len(self._inputs.snps),
            "choices": self._choices,
            "genes": {snp: self._genes[snp] for snp in chosen if snp in self._genes},
        }
        total = len(self._choices)
        notes = [f"In {n} of {total} folds, {event}." for event, n in self._events.items()]
        return Findings(details, notes)
