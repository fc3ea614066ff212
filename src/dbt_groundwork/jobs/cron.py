"""When a schedule is due. cronsim follows Debian's cron in weekdays, the day rule and clock changes."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError

from dbt_groundwork.errors import GroundworkError, suggest

_ALIASES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_NEVER = ("@once", "@manual", "@none")
# What every cron reads alike: numbers, lists, ranges, and a step after a star or a range.
_TERM = r"(?:\d+|(?:\*|\d+-\d+)(?:/\d+)?)"
_PORTABLE = re.compile(rf"{_TERM}(?:[ ,]{_TERM})*")


def recurs(interval: str | None) -> bool:
    return bool(interval) and str(interval).strip().lower() not in _NEVER


def zone_named(name: str, origin: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except KeyError, ValueError, OSError:
        hint = suggest(name, sorted(available_timezones()))
        raise GroundworkError(f"{origin}: '{name}' is not a time zone such as Europe/Paris. {hint}") from None


@dataclass(frozen=True)
class Cron:
    expression: str | None
    """Five fields, or None for a schedule that only runs by hand."""
    zone: ZoneInfo

    @classmethod
    def parse(cls, interval: str, timezone: str, origin: str) -> Cron:
        zone, text = zone_named(timezone, origin), " ".join(interval.split())
        if text.lower() in _NEVER:
            return cls(None, zone)
        cron = cls(_ALIASES.get(text.lower(), text), zone)
        problem = f"{origin}: cannot read the interval '{interval}'."
        if text.startswith("@") and text.lower() not in _ALIASES:
            raise GroundworkError(f"{problem} {suggest(text, [*_ALIASES, *_NEVER])}")
        try:
            if len(str(cron.expression).split()) != 5:
                raise CronSimError("Wrong number of fields")
            if cron.next_after(datetime.now(UTC)) is None:
                raise CronSimError("No date matches it")
        except CronSimError as error:
            raise GroundworkError(
                f"{problem} {error}. Write minute, hour, day of month, month and day of week, "
                "as in '0 8 * * 1-5'."
            ) from None
        return cron

    def next_after(self, moment: datetime) -> datetime | None:
        """The first due time after `moment`, in UTC: times in one zone compare wrongly in a repeated hour."""
        if self.expression is None:
            return None
        times = (due.astimezone(UTC) for due in CronSim(self.expression, moment.astimezone(self.zone)))
        return next((due for due in times if due > moment), None)

    def due_between(self, after: datetime, until: datetime) -> bool:
        return (due := self.next_after(after)) is not None and due <= until

    def for_clock(self, clock: tzinfo) -> tuple[str, bool]:
        """An expression for a plain cron on this clock, and whether it is exact.

        If not, it fires at every minute that could be due, since zones differ by whole quarter hours.
        """
        assert self.expression is not None
        now = datetime.now(UTC)
        year = (now + timedelta(hours=hours) for hours in range(366 * 24))
        if _PORTABLE.fullmatch(self.expression) and all(
            moment.astimezone(clock).utcoffset() == moment.astimezone(self.zone).utcoffset()
            for moment in year
        ):
            return self.expression, True
        # A time that the clocks skip is due on the hour.
        places = {0, *(minute % 15 for minute in CronSim(self.expression, now).minutes)}
        minutes = ",".join(str(minute) for minute in range(60) if minute % 15 in places)
        return f"{'*' if len(places) == 15 else minutes} * * * *", False
