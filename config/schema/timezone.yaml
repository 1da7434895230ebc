description: >-
  The time zone, such as `Asia/Riyadh`, for dates with no UTC offset and for calendar periods in
  trends.
type: string
default: UTC
