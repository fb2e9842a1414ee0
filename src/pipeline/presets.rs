//! The two methods of Zhai et al. 2022: each is a generator with the selector `silhouette_mmd`.

use super::Sampler;
use crate::{
    filters::SilhouetteMmd,
    method::Method,
    samplers::{
        SamplerKind,
        generative::{elm_ae::ElmAe, gan::Gan},
        over, stacked,
    },
};

pub(super) fn all() -> [Method<Sampler>; 2] {
    [
        selecting("bidc1", over::<ElmAe>(), "Zhai, Qi and Shen 2022, Algorithm 2"),
        selecting("bidc2", stacked::<Gan>(), "Zhai, Qi and Shen 2022, Algorithm 4"),
    ]
}

fn selecting(name: &str, mut generator: Method<SamplerKind>, citation: &str) -> Method<Sampler> {
    let description = &mut generator.description;
    description.summary = format!("`{}` with the selector `silhouette_mmd`.", description.name);
    description.name = name.to_owned();
    description.citation = citation.to_owned();
    generator.with(|kind, selector: SilhouetteMmd| Ok(Sampler { kind, selector: Some(selector.into()) }))
}
