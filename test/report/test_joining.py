from telling import HALT, STRAIGHT_ON

from sov_seg.guidance.results import NO_GUIDANCE
from sov_seg.report.joining import GuidanceJoin


def test_a_frame_waits_for_its_guidance_but_not_for_ever():
    join = GuidanceJoin()
    join.add_guidance(1, HALT)
    for stamp_ns, frame in enumerate("abcde", 1):
        join.add_frame(stamp_ns, 0.0, frame)
    assert list(join.ready(0.1)) == [("a", HALT)]
    join.add_guidance(3, STRAIGHT_ON)
    assert list(join.ready(0.2)) == [("b", NO_GUIDANCE), ("c", STRAIGHT_ON)]
    assert list(join.ready(5.0)) == [("d", NO_GUIDANCE), ("e", NO_GUIDANCE)]
