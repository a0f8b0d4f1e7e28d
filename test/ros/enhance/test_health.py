from uw_enhance_ros.ros.enhance.health import StampAge


def ages(stamps_and_times):
    age = StampAge()
    return [age(stamp, now) for stamp, now in stamps_and_times]


def test_zero_repeated_and_foreign_stamps_have_no_age():
    assert ages([(0, 1000), (999, 1000), (999, 1010), (5, 1011), (6, 1012), (9000, 1013)]) == [
        None,
        1,
        *[None] * 4,
    ]


def test_a_delay_that_creeps_up_stays_a_delay():
    assert ages([(1000 + step, 1000 + 2 * step) for step in range(100)])[-1] == 99
