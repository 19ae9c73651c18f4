//! `tepui cluster --bubbles`.

use tepui::job::Job;
use tepui::{BubbleHdbscan, Model, Stream};

use super::{Options, describe_hdbscan};
use crate::bubbles::{Summarised, note_guidance};
use crate::destination::Destination;
use crate::labelling::Labelling;
use crate::{Failure, Result};

impl Options {
    pub(super) fn run_on_bubbles(&self, job: &Job, params: BubbleHdbscan) -> Result<()> {
        let Self { common, selecting, .. } = self;
        let destination = Destination::new(common, self.save.as_deref(), None)?;
        let earlier = self.earlier(&destination)?;
        let mut file = Summarised::read(common, job, params.n_bubbles, &destination)?;
        let clustered = destination.session.watched(|monitor| params.cluster(&file.bubbles, monitor));
        let clustering = clustered.map_err(Failure::of_rows(&common.file))?;

        let mut summary = file.summary();
        describe_hdbscan(params.hdbscan, &clustering, &mut summary);
        // The model is saved as a stream, so that `tepui stream` can add rows to it.
        let stream = Model::Stream(Stream::of(&params, clustering.clone())?);
        let mut model = file.source.recipe.model_file(stream, &job.estimator, &file.classes);
        note_guidance(&mut model, selecting.is_guided());
        if let Some(mut earlier) = earlier {
            file.source.pass(Some("comparing"), |input| {
                earlier
                    .compare(&input, &input.apply(|data, monitor| clustering.predict(data, monitor))?.labels)
            })?;
            earlier.renumber(&mut model, &mut summary)?;
        }
        // The model is saved before any row is written, so that a closed pipe does not lose it.
        destination.save(&model, &mut summary)?;
        let mut rows = destination.rows()?;
        Labelling::default().of_all(&mut file.source, &model, &mut rows)?.describe(&model, &mut summary);
        self.describe_guidance(&clustering, None, &mut summary);
        self.advise(&clustering, selecting.labels.is_some() && file.classes.is_empty(), &mut summary);
        rows.finish(&mut summary)?;
        destination.report(&summary)
    }
}
