// Calendar periods, which are named by their ISO year, month or first day.

const DAY_MS = 86400000;

const shiftDay = (iso, days) =>
  new Date(Date.parse(iso) + days * DAY_MS).toISOString().slice(0, 10);

const getSelectedCalendar = () =>
  run.calendars.find((calendar) => calendar.name === state.unit) ?? run.calendars[0];

const renderCalendarMenu = (changes) =>
  run.calendars.length > 1 &&
  renderStateMenu(
    "By",
    "unit",
    run.calendars.map(({ name }) => [name, name]),
    getSelectedCalendar().name,
    changes,
  );

function findPeriod(calendar, day) {
  if (calendar.name === "week") return shiftDay(day, -((new Date(day).getUTCDay() + 6) % 7));
  return day.slice(0, { year: 4, month: 7, day: 10 }[calendar.name]);
}

const getPeriodCodes = memoize((calendar) => {
  const codeByPeriod = new Map(calendar.values.map((period, index) => [period, index + 1]));
  const codeByDay = [0, ...run.days.map((day) => codeByPeriod.get(findPeriod(calendar, day)))];
  return mapCodes(run.dayCodes, codeByDay);
});

/** Return the constraints that select the days of `period`. */
function buildPeriodConstraints(calendar, period) {
  const from = shiftDay(period, 0);
  const last = new Date(from);
  if (calendar.name === "year") last.setUTCMonth(12, 0);
  if (calendar.name === "month") last.setUTCMonth(last.getUTCMonth() + 1, 0);
  const to = shiftDay(last.toISOString(), calendar.name === "week" ? 6 : 0);
  return [
    ["from", from],
    ["to", to],
  ];
}

const describeCalendar = (calendar) =>
  `Calendar ${calendar.name}s${calendar.name === "week" ? " from Monday" : ""} in ` +
  `${run.timezone ?? "UTC"}; one with no posts is a gap.`;
