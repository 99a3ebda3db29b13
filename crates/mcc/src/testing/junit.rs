//! A report as JUnit XML, which CI services read.

use super::excerpts::visible;
use super::{Report, Verdict};
use std::fmt::Write;

impl Report {
    /// The report as JUnit XML.
    pub fn to_junit(&self) -> String {
        let [_, failed, skipped] = self.counts();
        let (count, time) =
            (self.tests.len(), self.tests.iter().map(|test| test.time.as_secs_f64()).sum::<f64>());
        let totals =
            format!(r#"tests="{count}" failures="{failed}" errors="0" skipped="{skipped}" time="{time:.3}""#);
        let mut xml = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
        let _ = writeln!(xml, "<testsuites>\n  <testsuite name=\"mcc\" {totals}>");
        for test in &self.tests {
            let body = match &test.verdict {
                Verdict::Passed => String::new(),
                Verdict::Skipped(why) => format!(r#"<skipped message="{}"/>"#, escape_xml(why)),
                Verdict::Failed(text) => {
                    let reason = escape_xml(text.lines().next().unwrap_or_default());
                    format!(r#"<failure message="{reason}">{}</failure>"#, escape_xml(text))
                }
            };
            let (name, time) = (escape_xml(&test.name), test.time.as_secs_f64());
            let _ = writeln!(
                xml,
                r#"    <testcase classname="mcc" name="{name}" time="{time:.3}">{body}</testcase>"#
            );
        }
        xml + "  </testsuite>\n</testsuites>\n"
    }
}

fn escape_xml(text: &str) -> String {
    let text = visible(text.as_bytes()).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
