//! `tepui cluster --by`.

use tepui::job::Job;
use tepui_describe::Subject;

use super::Options;
use crate::Result;
use crate::destination::Destination;
use crate::grouped::GroupCounts;
use crate::input::Input;
use crate::summary::Summary;

impl Options {
    pub(super) fn run_by_group(
        &self,
        job: &Job,
        (input, subject): (&Input, Subject),
        method: &str,
        mut summary: Summary,
        destination: &Destination,
    ) -> Result<()> {
        let (file, groups) = input.fit_groups(job)?;
        let mut counts = GroupCounts::default();
        let mut added = counts.label(input, &file, Some(&groups.1), None)?;
        let subject = Subject { groups: Some(groups), ..subject };
        added.extend(self.describing.describe(input, (&subject, &file.model), false, &mut summary)?);
        summary.line("Method", method);
        counts.describe(&file, &mut summary);
        destination.save(&file, &mut summary)?;
        self.describing.write(&self.common, &mut summary)?;
        destination.finish(&input.table, &added, summary)
    }
}
