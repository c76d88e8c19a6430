"""The paper's experiments, under either protocol."""

from alzflow.papers.plan import Plan, Request
from alzflow.papers.sheng2022.nested import plan_nested
from alzflow.papers.sheng2022.published import plan_published


def plan(request: Request) -> Plan:
    return {"nested": plan_nested, "published": plan_published}[request.protocol](request)
