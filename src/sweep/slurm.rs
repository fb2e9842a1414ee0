//! Sending a sweep to Slurm: a job array of shards, then a job for the report.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use super::{OtherBuilds, Plan, Resumption, replay::changed_samplers};
use crate::{Error, Result, files::write_text, spec::Cluster};

/// Holds the frozen specs, the scripts, the tasks' output, and a `ID.job` file per array that was sent.
const FOLDER: &str = "slurm";

/// What a call of `submit` would send.
pub(crate) struct Submission<'a> {
    plan: &'a Plan<'a>,
    resumption: Resumption,
    folder: PathBuf,
    frozen: PathBuf,
    /// Stands for the spec and the way it is cut.
    sweep: String,
    /// The shards that lack cells and are not in the queue.
    pub shards: Vec<usize>,
    /// The arrays of this very sweep that are still in the queue.
    pub queued: Vec<String>,
    pub array: Script,
    pub report: Script,
}

pub(crate) struct Script {
    path: PathBuf,
    options: Vec<String>,
    text: String,
}

/// The ids that Slurm gave the two jobs.
pub(crate) struct JobIds {
    pub array: String,
    pub report: String,
}

/// The arrays of one sweep that are pending or running, and their shards.
#[derive(Default)]
struct Queue {
    jobs: BTreeSet<String>,
    shards: BTreeSet<usize>,
}

impl<'a> Submission<'a> {
    pub(crate) fn new(
        program: &Path,
        plan: &'a Plan,
        cluster: &Cluster,
        folder: &Path,
        other_builds: OtherBuilds,
        recompute: &[String],
    ) -> Result<Self> {
        let mut resumption = Resumption::new(plan, folder, other_builds)?;
        resumption.recompute(plan, recompute, None)?;
        resumption.check()?;
        let run_folder = std::path::absolute(folder).map_err(|cause| Error::reading(folder, cause))?;
        let folder = run_folder.join(FOLDER);
        // Named by content, so that a later call cannot change what queued tasks will run.
        let hash = |text: String| format!("{:016x}", xxhash_rust::xxh3::xxh3_64(text.as_bytes()));
        let sweep = hash(format!("{} {}", plan.spec.resolved, cluster.shards));
        let id = hash(format!("{sweep} {cluster:?}"));
        let frozen = folder.join(format!("spec-{id}.yaml"));

        let queue = in_queue(&folder, &sweep)?;
        let queued = Vec::from_iter(queue.jobs);
        if !recompute.is_empty() && !queued.is_empty() {
            let jobs = queued.join(" ");
            return Err(Error::input(format!(
                "--recompute cannot reach tasks that are queued; first `scancel {jobs}`"
            )));
        }
        let shards = Vec::from_iter(&unfinished_shards(plan, &resumption, cluster.shards) - &queue.shards);

        let (program, out) = (quote_path(program)?, quote_path(&run_folder)?);
        let cards: Vec<String> = (0..cluster.gpus).map(|card| card.to_string()).collect();
        let device = if cards.is_empty() { "cpu".to_owned() } else { format!("cuda:{}", cards.join(",")) };
        let setup: String = cluster.setup.iter().map(|line| format!("{line}\n")).collect();
        let script = |name: &str, own_options: Vec<String>, command: String| {
            let job_name = format!("--job-name={}-{name}", plan.spec.name);
            Script {
                path: folder.join(format!("{name}-{id}.sh")),
                options: [vec![job_name], own_options, cluster.options.clone()].concat(),
                text: format!("#!/bin/bash -l\nset -e\n{setup}exec {program} {command}\n"),
            }
        };
        let throttle = cluster.at_once.map(|tasks| format!("%{tasks}")).unwrap_or_default();
        let mut options = vec![
            format!("--array={}{throttle}", ranges(&shards)),
            format!("--cpus-per-task={}", cluster.cpus),
            "--output=shard-%A-%a.out".into(),
        ];
        if cluster.gpus > 0 {
            options.push(format!("--gres=gpu:{}", cluster.gpus));
        }
        let run = format!(
            "run {} --out {out} --shard \"$SLURM_ARRAY_TASK_ID/{}\" -j {} --device {device}",
            quote_path(&frozen)?,
            cluster.shards,
            cluster.cpus
        );
        let array = script("shards", options, run);
        let report = script("report", vec!["--output=report-%j.out".into()], format!("report {out}"));
        Ok(Self { plan, resumption, folder, frozen, sweep, shards, queued, array, report })
    }

    /// Freezes the spec and sends both jobs.
    pub(crate) fn send(mut self) -> Result<JobIds> {
        self.resumption.claim(self.plan, &[])?;
        write_text(&self.frozen, &self.plan.spec.resolved)?;
        let array = self.array.send(&self.folder)?;
        write_text(&self.folder.join(format!("{array}.job")), &self.sweep)?;
        self.queued.push(array.clone());
        self.report.options.push(format!("--dependency=afterany:{}", self.queued.join(":")));
        Ok(JobIds { array, report: self.report.send(&self.folder)? })
    }
}

impl Script {
    /// The call, and then the script.
    pub(crate) fn preview(&self) -> String {
        format!("{}\n\n{}", self.command_line(), self.text)
    }

    /// The call, as a shell would take it.
    fn command_line(&self) -> String {
        let words = self.options.iter().cloned().chain([self.path.display().to_string()]);
        format!("sbatch {}", words.map(|word| quote(&word)).collect::<Vec<_>>().join(" "))
    }

    /// Runs `sbatch` from `folder`, so that the output goes there whatever characters its path holds.
    fn send(&self, folder: &Path) -> Result<String> {
        write_text(&self.path, &self.text)?;
        let answer =
            ask(Command::new("sbatch").current_dir(folder).arg("--parsable").args(&self.options).arg(&self.path))?;
        let id = answer.lines().last().unwrap_or_default().split(';').next().unwrap_or_default().trim();
        id.parse::<u64>()
            .map(|_| id.to_owned())
            .map_err(|_| Error::failed(format!("sbatch gave no job id, but `{answer}`")))
    }
}

/// The shards, of `count`, that lack a cell or have one that their task must check.
fn unfinished_shards(plan: &Plan, resumption: &Resumption, count: usize) -> BTreeSet<usize> {
    let forecasts = plan.all_forecasts();
    let doubted = plan.keys_with(&doubted_samplers(plan, resumption));
    let mut shards = BTreeSet::new();
    for unit in plan.units(&forecasts, count) {
        let is_doubted = unit.forecast.pipelines.iter().any(|pipeline| doubted.contains(&pipeline.key));
        if is_doubted || !unit.missing(&resumption.run).is_empty() {
            shards.insert(unit.shard);
        }
    }
    shards
}

/// The samplers whose stored cells cannot be confirmed from here. The nodes may have other software, so their tasks
/// check again, and decide.
fn doubted_samplers(plan: &Plan, resumption: &Resumption) -> BTreeSet<String> {
    changed_samplers(plan, &resumption.run, &plan.conditions(Default::default())).unwrap_or_else(|_| {
        tracing::info!("an outside program fails on this machine, so the tasks will check its stored cells");
        let samplers = (0..plan.datasets.len()).flat_map(|dataset| &plan.spec.grids(dataset).samplers);
        let with_programs = samplers.filter(|grid| grid.methods().any(|sampler| sampler.runs_outside_program()));
        with_programs.map(|grid| grid.label.clone()).collect()
    })
}

/// Whether `spec` is one that `submit` froze for the run in `folder`.
pub(super) fn is_frozen(spec: &Path, folder: &Path) -> bool {
    match (spec.canonicalize(), folder.join(FOLDER).canonicalize()) {
        (Ok(spec), Ok(folder)) => spec.starts_with(folder),
        _ => false,
    }
}

fn in_queue(folder: &Path, sweep: &str) -> Result<Queue> {
    let mut queue = Queue::default();
    let mut files = fs::read_dir(folder).into_iter().flatten().flatten();
    if !files.any(|file| file.path().extension() == Some("job".as_ref())) {
        return Ok(queue);
    }
    let options = ["--me", "--noheader", "--array", "--states=PENDING,CONFIGURING,RUNNING,SUSPENDED", "--format=%F %K"];
    let listing = ask(Command::new("squeue").args(options))?;
    let mut outdated = BTreeSet::new();
    for (job, task) in listing.lines().filter_map(|line| line.split_once(' ')) {
        let Ok(its_sweep) = fs::read_to_string(folder.join(format!("{job}.job"))) else { continue };
        if its_sweep != sweep {
            if outdated.insert(job) {
                tracing::warn!(
                    "job {job} is still queued with an earlier spec or number of shards; `scancel {job}` stops it, \
                     and keeps its finished cells"
                );
            }
        } else if let Ok(shard) = task.parse() {
            queue.jobs.insert(job.to_owned());
            queue.shards.insert(shard);
        }
    }
    Ok(queue)
}

fn ask(command: &mut Command) -> Result<String> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = command.output().map_err(|cause| {
        Error::failed(format!(
            "cannot run {program} ({cause}); submit from a Slurm login node, or see the scripts with --dry-run"
        ))
    })?;
    if !output.status.success() {
        return Err(Error::failed(format!("{program} refused: {}", String::from_utf8_lossy(&output.stderr).trim())));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn quote(word: &str) -> String {
    shlex::try_quote(word).map_or_else(|_| String::new(), Into::into)
}

fn quote_path(path: &Path) -> Result<String> {
    path.to_str().map(quote).ok_or_else(|| Error::input(format!("{} is not UTF-8; use another folder", path.display())))
}

/// `0-2,5` for 0, 1, 2 and 5.
fn ranges(numbers: &[usize]) -> String {
    let range = |run: &[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    numbers.chunk_by(|a, b| a + 1 == *b).map(range).collect::<Vec<_>>().join(",")
}
