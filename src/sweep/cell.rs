//! Carrying a job through to recorded cells. Each stage is done once and shared by the stages after it.

use std::sync::{Arc, OnceLock, atomic::Ordering};

use super::{
    Outcome, Pipeline, StoredPredictions,
    exhibit::Projection,
    folds::LazyFold,
    jobs::Job,
    outcome::{CellId, Scores},
    plan::Plan,
    replay::{SampledRows, hash_rows, runs_outside_program},
    scheduler::Spawner,
    search::{Pick, choose, fit_sampler, group_by},
    store::Writer,
};
use crate::{
    Error, Result,
    error::contain_panic,
    method::Device,
    metrics::Metric,
    pipeline::{Conditions, Fitted, Resampled, Scored},
};

/// What every task of a run shares.
pub(super) struct Workshop<'a> {
    pub plan: &'a Plan<'a>,
    pub conditions: Conditions,
    pub writer: &'a Writer,
    /// Called with a finished cell's forecast seconds, and whether it failed.
    pub on_cell: &'a (dyn Fn(f64, bool) + Sync),
    /// The error that stopped the run, such as a full disk.
    pub fatal: OnceLock<Error>,
}

/// The fold that a task works on.
#[derive(Clone)]
struct Site<'a> {
    shop: &'a Workshop<'a>,
    dataset: usize,
    fold: Arc<LazyFold<'a>>,
    seconds_per_cell: f64,
    /// Where every step of the sampler trains its networks.
    device: Device,
}

impl<'a> Workshop<'a> {
    /// Searches the inner folds if need be, and fits each chosen sampler on all the job's folds at once.
    pub fn start(&'a self, job: Job<'a>, spawner: &Spawner<'_, 'a>) {
        if self.conditions.stop.load(Ordering::Relaxed) {
            return;
        }
        let conditions = self.conditions_on(spawner.device);
        let mut chosen = Vec::new();
        for (work, picks) in job.folds.iter().zip(choose(self.plan, &job, &conditions)) {
            let site = Site {
                shop: self,
                dataset: job.dataset,
                fold: work.fold.clone(),
                seconds_per_cell: job.seconds_per_cell(),
                device: spawner.device,
            };
            let mut ready = Vec::new();
            for (pipeline, pick) in picks {
                match work.fold.outer().and(pick) {
                    Ok(pick) => ready.push(pick),
                    Err(error) => site.record(pipeline, Err(error)),
                }
            }
            chosen.extend(group_by(ready, |pick| &pick.sampler.label).into_iter().map(|picks| (site.clone(), picks)));
        }
        for same_sampler in group_by(chosen, |(_, picks)| &picks[0].sampler.label) {
            let folds: Vec<_> = same_sampler.iter().flat_map(|(site, _)| site.fold.outer()).collect();
            let fitted = fit_sampler(same_sampler[0].1[0].sampler, &folds, &conditions);
            for ((site, picks), fitted) in same_sampler.into_iter().zip(fitted).rev() {
                let fitted = Arc::new(fitted);
                for same_filter in group_by(picks, |pick| &pick.filter.label) {
                    let (site, fitted) = (site.clone(), fitted.clone());
                    spawner.spawn(move |spawner| site.filter(&fitted, same_filter, spawner));
                }
            }
        }
    }

    fn conditions_on(&self, device: Device) -> Conditions {
        Conditions { device, ..self.conditions.clone() }
    }

    fn abort(&self, error: Error) {
        self.fatal.get_or_init(|| error);
        self.conditions.stop.store(true, Ordering::Relaxed);
    }
}

impl<'a> Site<'a> {
    fn filter(self, fitted: &Result<Fitted>, picks: Vec<Pick<'a>>, spawner: &Spawner<'_, 'a>) {
        match contain_panic(|| self.resample(fitted.as_ref().map_err(Clone::clone)?, &picks[0])) {
            Err(error) => picks.iter().for_each(|pick| self.record(pick.pipeline, Err(error.clone()))),
            Ok(shared) => {
                let shared = Arc::new(shared);
                for same_fit in group_by(picks, |pick| &pick.classifier.fit_label).into_iter().rev() {
                    let (site, shared) = (self.clone(), shared.clone());
                    spawner.spawn(move |_| site.classify(&shared.0, &shared.1, &same_fit));
                }
            }
        }
    }

    /// The rows to train on, and the part of the outcome that all their classifiers share.
    fn resample(&self, fitted: &Fitted, pick: &Pick) -> Result<(Resampled, Outcome)> {
        let prepared = self.fold.outer()?;
        self.shop.conditions.watch(0.0).check()?;
        let conditions = self.shop.conditions_on(self.device);
        let resampled = fitted.filtered(&pick.filter.method, &prepared.references, &conditions)?;
        let mut sampled_rows = None;
        // Only the CPU can be counted on to make the same rows again.
        if runs_outside_program(&pick.sampler.method) && self.device == Device::Cpu {
            let hash = hash_rows(fitted, &prepared.references, &conditions)?;
            sampled_rows = Some(SampledRows { sampler: pick.sampler.label.clone(), hash });
        }
        let quality = prepared.references.quality(&resampled.rows, &resampled.grown);
        let exhibit = ((self.fold.repeat, self.fold.fold) == (0, 0)).then(|| {
            let exhibit =
                self.fold.projection.get_or_init(|| Projection::new(&prepared.fold.training)).exhibit(&resampled);
            self.keep(&serde_json::to_vec(&exhibit).map_err(Error::failed)?)
        });
        let outcome = Outcome {
            fallback: resampled.context.fallbacks().join("; "),
            rows_asked: Some(resampled.asked),
            rows_made: Some(resampled.made),
            train_rows: Some(resampled.rows.len()),
            silhouette: quality.map(|quality| quality.silhouette),
            mmd: quality.map(|quality| quality.mmd),
            sample_seconds: resampled.sample_seconds,
            filter_seconds: resampled.filter_seconds,
            exhibit: exhibit.transpose()?,
            sampled_rows,
            ..Outcome::default()
        };
        Ok((resampled, outcome))
    }

    /// `picks` differ only in their threshold and calibration.
    fn classify(&self, resampled: &Resampled, shared: &Outcome, picks: &[Pick]) {
        let scored = self.fold.outer().and_then(|prepared| picks[0].score(resampled, prepared, &self.shop.conditions));
        for pick in picks {
            let outcome =
                contain_panic(|| self.evaluate(pick, resampled, scored.as_ref().map_err(Clone::clone)?, shared));
            self.record(pick.pipeline, outcome);
        }
    }

    fn evaluate(&self, pick: &Pick, resampled: &Resampled, scored: &Scored, shared: &Outcome) -> Result<Outcome> {
        let (spec, learner) = (self.shop.plan.spec, &pick.classifier.method);
        let predictions = learner.predict(scored, &pick.decision);
        let rows = self.fold.outer()?.fold.test.rows().iter().map(|&row| self.fold.dataset.file_row(row as usize));
        let metrics = Scores::of(&predictions);

        let mut notes = [resampled.context.notes(), &scored.notes, &pick.notes].concat();
        if metrics.get(Metric::GMean).is_none() {
            notes.push("the test rows hold one class, so most metrics are undefined".into());
        }
        if learner.tunes_threshold() && spec.threshold_metric() != spec.tuning_metric() {
            notes.push(format!(
                "no threshold moves {}, so it was tuned for {}",
                spec.tuning_metric().name(),
                spec.threshold_metric().name()
            ));
        }
        let methods = self.shop.plan.methods(self.dataset, pick.pipeline);
        let winners = [
            (methods.sampler.candidates.len(), &pick.sampler.label),
            (methods.filter.candidates.len(), &pick.filter.label),
            (methods.classifier.candidates.len(), &pick.classifier.label),
        ];
        let winners: Vec<&str> =
            winners.iter().filter(|(rivals, _)| *rivals > 1).map(|(_, label)| label.as_str()).collect();
        Ok(Outcome {
            note: notes.join("; "),
            metrics,
            recalls: predictions.confusion().recalls(),
            threshold: pick.decision.threshold,
            tuned: winners.join("; "),
            inner_score: pick.inner_score,
            fit_seconds: scored.fit_seconds,
            predict_seconds: scored.predict_seconds,
            tune_seconds: pick.tune_seconds,
            predictions: Some(self.keep(&StoredPredictions::encode(rows, &predictions))?),
            ..shared.clone()
        })
    }

    /// A write that fails stops the run, and is not the cell's failure.
    fn keep(&self, bytes: &[u8]) -> Result<super::store::Blob> {
        self.shop.writer.blob(bytes).map_err(|error| {
            self.shop.abort(error);
            Error::Interrupted
        })
    }

    fn record(&self, pipeline: &Pipeline, outcome: Result<Outcome>) {
        let LazyFold { dataset, repeat, fold, .. } = *self.fold;
        let outcome = match outcome {
            // A signal can reach an outside program before it reaches us.
            Err(_) if self.shop.conditions.stop.load(Ordering::Relaxed) => return,
            Err(error) => Outcome { failed: true, note: error.to_string(), ..Outcome::default() },
            Ok(outcome) => outcome,
        };
        let outcome = Outcome { device: self.device.to_string(), ..outcome };
        let (methods, failed) = (self.shop.plan.methods(self.dataset, pipeline), outcome.failed);
        let (sampler, filter, classifier) = (&methods.sampler.label, &methods.filter.label, &methods.classifier.label);
        tracing::debug!(
            dataset = dataset.name(),
            sampler,
            filter,
            classifier,
            repeat,
            fold,
            failed,
            note = outcome.note,
            "cell"
        );
        match self.shop.writer.record(CellId { key: pipeline.key, repeat, fold }, outcome, methods.names()) {
            Ok(()) => (self.shop.on_cell)(self.seconds_per_cell, failed),
            Err(error) => self.shop.abort(error),
        }
    }
}
