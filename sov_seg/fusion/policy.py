"""The paper's real-time policies, as levels, and the governor that moves between them."""

from enum import IntEnum


class Policy(IntEnum):
    """Each level also drops what the levels before it drop."""

    FULL = 0
    NO_CORRECTIONS = 1
    SKIP_STILL = 2
    NEAR_ONLY = 3
    ONE_LAYER = 4


POLICY_NAMES = tuple(policy.name.lower() for policy in Policy)

_FRAMES_TO_STEP_DOWN = 3
_CALM_SHARE_OF_BUDGET = 0.6
_FIRST_CALM_S, _LONGEST_CALM_S = 1.0, 16.0


class Governor:
    """Steps down while labels are late, and back up once they have been early for a while."""

    def __init__(self, budget_s: float) -> None:
        self.policy = Policy.FULL
        self._budget_s = budget_s
        self._late = 0
        self._calm_since_s: float | None = None
        self._calm_needed_s = _FIRST_CALM_S
        self._stepped_up_s = -float("inf")

    def observe(self, latency_s: float, now_s: float) -> None:
        """`latency_s` is how long a frame took from the entrance of the path to its labels."""
        if not self._budget_s:
            return
        self._late = self._late + 1 if latency_s > self._budget_s else 0
        if self._late >= _FRAMES_TO_STEP_DOWN and self.policy < max(Policy):
            self.policy, self._late = Policy(self.policy + 1), 0
            # A step up that did not hold makes the next attempt wait longer.
            relapse = now_s - self._stepped_up_s < _LONGEST_CALM_S
            self._calm_needed_s = (
                min(2 * self._calm_needed_s, _LONGEST_CALM_S) if relapse else _FIRST_CALM_S
            )
            self._stepped_up_s = -float("inf")
        if latency_s > _CALM_SHARE_OF_BUDGET * self._budget_s:
            self._calm_since_s = None
        elif self._calm_since_s is None:
            self._calm_since_s = now_s
        elif now_s - self._calm_since_s >= self._calm_needed_s and self.policy > Policy.FULL:
            self.policy, self._calm_since_s, self._stepped_up_s = (
                Policy(self.policy - 1),
                now_s,
                now_s,
            )
