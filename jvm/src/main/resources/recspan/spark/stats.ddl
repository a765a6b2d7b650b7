`type` string
`path` string
`files` bigint
`bytes` bigint
`content_bytes` bigint
`unit` string
`records` bigint
`empty_records` bigint
`min` bigint
`max` bigint
`sum` bigint
`mean` double
`stdev` double
`p50` bigint
`p90` bigint
`p99` bigint
`p999` bigint
`terminators` struct<lf:bigint, crlf:bigint, cr:bigint, custom:bigint>
`bom` boolean
`partial_bytes` bigint
`longest` array<struct<number:bigint, offset:bigint, length:bigint, path:string, path_hex:string>>
`histogram` array<struct<min:bigint, max:bigint, records:bigint>>
`kind` string
`offset` bigint
`message` string
`path_hex` string
`field_counts` array<struct<fields:bigint, records:bigint>>
`column` bigint
`name` string
`max_bytes` bigint
`max_chars` bigint
`widest_number` bigint
`empty` bigint
`format` string
`separator` string
`quote` string
`escape` string
`header` boolean
`skip_lines` bigint
`skip_footer` bigint
`encoding` string
`given` array<string>
