//! The names of time zones that recspan knows, with their minutes ahead of UTC.

/// Each stands for one offset, in the engines that know it.
pub(crate) const ABBREVIATIONS: &[(i32, &str)] = &[
    (-480, "PST"),
    (-420, "PDT MST"),
    (-360, "MDT CST"),
    (-300, "CDT EST"),
    (-240, "EDT"),
    (0, "UTC GMT"),
    (60, "CET BST"),
    (120, "CEST EET"),
    (180, "EEST"),
    (540, "JST"),
    (600, "AEST"),
];

/// The most used names of the IANA database, by their standard time.
pub(crate) const REGIONS: &[(i32, &str)] = &[
    (-600, "Pacific/Honolulu"),
    (-540, "America/Anchorage"),
    (-480, "America/Los_Angeles America/Vancouver US/Pacific"),
    (-420, "America/Denver America/Phoenix US/Mountain"),
    (-360, "America/Chicago America/Mexico_City US/Central"),
    (
        -300,
        "America/New_York America/Toronto America/Bogota America/Lima US/Eastern EST",
    ),
    (-180, "America/Sao_Paulo America/Argentina/Buenos_Aires"),
    (
        0,
        "UTC GMT Etc/UTC Europe/London Europe/Dublin Europe/Lisbon",
    ),
    (
        60,
        "Europe/Amsterdam Europe/Berlin Europe/Brussels Europe/Copenhagen Europe/Madrid Europe/Oslo",
    ),
    (
        60,
        "Europe/Paris Europe/Prague Europe/Rome Europe/Stockholm Europe/Vienna Europe/Warsaw",
    ),
    (60, "Europe/Zurich Africa/Lagos CET"),
    (
        120,
        "Europe/Athens Europe/Helsinki Africa/Cairo Africa/Johannesburg Asia/Jerusalem",
    ),
    (
        180,
        "Europe/Istanbul Europe/Moscow Africa/Nairobi Asia/Riyadh",
    ),
    (240, "Asia/Dubai"),
    (330, "Asia/Kolkata"),
    (420, "Asia/Bangkok Asia/Jakarta"),
    (
        480,
        "Asia/Hong_Kong Asia/Manila Asia/Shanghai Asia/Singapore Asia/Taipei Australia/Perth",
    ),
    (540, "Asia/Seoul Asia/Tokyo"),
    (
        600,
        "Australia/Brisbane Australia/Melbourne Australia/Sydney",
    ),
    (720, "Pacific/Auckland"),
];

/// The offset of the zone that `text` starts with, which is moved past its name.
pub(crate) fn take(text: &mut &[u8], zones: &[(i32, &str)]) -> Option<i32> {
    let length = text
        .iter()
        .take_while(|byte| byte.is_ascii_alphabetic() || b"/_".contains(byte))
        .count();
    let (name, rest) = text.split_at(length);
    *text = rest;
    let has = |names: &str| length > 0 && names.split(' ').any(|known| known.as_bytes() == name);
    zones
        .iter()
        .find(|(_, names)| has(names))
        .map(|(offset, _)| *offset)
}
