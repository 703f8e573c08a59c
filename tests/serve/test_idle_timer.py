from reapipe.serve.idle_timer import IdleTimer


class Loop:
    """A loop whose clock the test moves."""

    def __init__(self):
        self.now, self.alarms = 0, []

    def time(self):
        return self.now

    def call_at(self, when, callback):
        self.alarms.append((when, callback))
        return self

    def cancel(self):
        self.alarms.clear()

    def run_until(self, time):
        while self.alarms and self.alarms[0][0] <= time:
            self.now, callback = self.alarms.pop(0)
            callback()
        self.now = time


def timer_of_ten():
    loop, expired = Loop(), []
    return loop, IdleTimer(loop, 10, lambda: expired.append(loop.now)), expired


def test_it_expires_once_after_its_last_start_with_one_alarm_at_a_time():
    loop, timer, expired = timer_of_ten()
    for time in (0, 4, 8, 12):
        loop.run_until(time)
        timer.cancel()
        timer.start()
        assert len(loop.alarms) == 1
    loop.run_until(100)
    assert expired == [22]


def test_a_cancelled_timer_waits_for_another_start():
    loop, timer, expired = timer_of_ten()
    timer.start()
    timer.cancel()
    loop.run_until(50)
    timer.start()
    loop.run_until(100)
    assert expired == [60]


def test_a_closed_timer_leaves_nothing_in_the_loop():
    loop, timer, _ = timer_of_ten()
    timer.start()
    timer.close()
    assert loop.alarms == []
