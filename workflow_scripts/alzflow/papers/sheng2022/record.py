"""What the headline model chose in each fold. It is only ever drawn, and feeds into no fit."""

from collections import Counter

from sklearn.svm import SVC

from alzflow.methods.joint_selection import JointSparseSelector
from alzflow.methods.sharing import Remembered
from alzflow.papers.plan import Findings, Request, Watched
from alzflow.papers.sheng2022.inputs import IMAGING
from alzflow.papers.sheng2022.methods import Method
from alzflow.papers.sheng2022.names import SNP


class Record:
    def __init__(self, request: Request, method: Method) -> None:
        self._request, self._inputs = request, method.inputs
        self._model = method.features, method.name

    def of_fold(
        self, preparation: Remembered, selector: JointSparseSelector, svm: SVC
    ) -> tuple[dict, list[str]]:
        """Its choice and its events. A feature that is multiplied by zero counts as not chosen."""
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
        events = []
        if inputs.imaging:
            dropped = steps[IMAGING].dropped_covariates_
            covariates = self._request.settings["covariates"]
            for reason in dict.fromkeys(dropped.values()):
                names = ", ".join(covariates[at] for at in dropped if dropped[at] == reason)
                events.append(f"there was no adjustment for {names} ({reason})")
        if inputs.snps:
            choice["snps_passed"] = int(steps[SNP][0].support_.sum())
            if not choice["snps_passed"]:
                events.append("no SNP passed the filters")
        if not selector.coef_.any():
            events.append("every weight was zero, so the Fisher score alone chose")
        return choice, events

    def findings(self, watched: Watched) -> Findings:
        choices = [choice for choice, _ in watched[self._model]]
        events = Counter(event for _, own in watched[self._model] for event in own)
        chosen = sorted({snp for choice in choices for snp in choice["snps"]})
        genes = self._request.sample.snps.get("gene", {})
        details = {
            "n_imaging": len(self._inputs.imaging),
            "n_snps": len(self._inputs.snps),
            "choices": choices,
            "genes": {snp: genes[snp] for snp in chosen if snp in genes},
        }
        notes = [f"In {n} of {len(choices)} folds, {event}." for event, n in events.items()]
        return Findings(details, notes)
