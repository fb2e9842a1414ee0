use std::collections::BTreeSet;

use super::{
    flags::{BuildFlags, SpecFlags},
    print,
};
use crate::{
    Registry, Result,
    sweep::{Plan, Resumption},
};

const LABELS_SHOWN: usize = 30;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    spec: SpecFlags,
    #[command(flatten)]
    builds: BuildFlags,
}

impl Args {
    pub(super) fn execute(self, registry: &Registry) -> Result<()> {
        let (spec, folder) = self.spec.read(registry)?;
        let plan = Plan::new(&spec)?;
        let Resumption { run, undecided, .. } = Resumption::new(&plan, &folder, self.builds.choice())?;
        let (manifest, mut lines) = (&plan.manifest, Vec::new());

        let everywhere = |reason: &&String| manifest.datasets.iter().all(|set| set.left_out.contains(reason));
        for set in &manifest.datasets {
            lines.push(format!("{}: {}", set.name, set.description));
            lines.push(format!(
                "  {} pipelines × {} folds × {} repeat(s)",
                set.pipelines.len(),
                set.folds,
                manifest.repeats
            ));
            lines.extend(set.summary.warnings.iter().map(|warning| format!("  warning: {warning}")));
            lines.extend(
                set.left_out.iter().filter(|reason| !everywhere(reason)).map(|reason| format!("  left out {reason}")),
            );
        }
        lines.push(String::new());
        lines.extend(plan.shared_warnings().map(|warning| format!("warning: {warning}")));
        for (kind, methods) in
            [("samplers", &manifest.samplers), ("filters", &manifest.filters), ("classifiers", &manifest.classifiers)]
        {
            let labels: Vec<&str> = methods.iter().take(LABELS_SHOWN).map(|method| method.label.as_str()).collect();
            let more =
                if methods.len() > LABELS_SHOWN { format!(", … ({} in all)", methods.len()) } else { String::new() };
            lines.push(format!("{kind}: {}{more}", labels.join(", ")));
        }
        lines
            .extend(manifest.datasets[0].left_out.iter().filter(everywhere).map(|reason| format!("left out {reason}")));
        let programs =
            plan.samplers().flat_map(|sampler| sampler.resamplers()).filter_map(|step| step.outside_program());
        let programs: BTreeSet<String> = programs.map(|program| program.command_line).collect();
        lines.extend(programs.iter().map(|program| format!("would run: {program}")));

        let (cells, done) = (plan.cell_count(), run.counts().done);
        lines.push(format!("\n{cells} cells: {done} done in {}, {} to compute", folder.display(), cells - done));
        if done > 0 && !programs.is_empty() {
            lines.push(
                "`run` first redoes a fold with each program, and recomputes its cells if the rows differ".into(),
            );
        }
        if undecided {
            lines.push(format!(
                "{} of those done are from another build: `run` will need --keep-other-builds or --recompute-other-builds",
                run.foreign_cells()
            ));
        }
        print(lines.join("\n"))
    }
}
