//! Under-samplers and cleaners.

mod all_knn;
mod cleaning;
mod cluster_centroids;
mod cluster_weights;
mod cnn;
mod editing;
pub(crate) mod enn;
mod instance_hardness;
mod ncr;
mod near_miss;
#[cfg(test)]
mod oracle;
mod oss;
mod repeated_enn;
mod rus;
pub(crate) mod tomek;

use super::kind::{SamplerKind, other, under};
use crate::method::Method;

/// In the order that `list` shows them.
pub(super) fn all() -> Vec<Method<SamplerKind>> {
    vec![
        other::<cluster_weights::ClusterWeights>(),
        under::<rus::Rus>(),
        under::<cluster_centroids::ClusterCentroids>(),
        under::<near_miss::NearMiss>(),
        other::<tomek::Tomek>(),
        other::<enn::Enn>(),
        other::<repeated_enn::RepeatedEnn>(),
        other::<all_knn::AllKnn>(),
        other::<cnn::Cnn>(),
        other::<oss::Oss>(),
        other::<ncr::Ncr>(),
        under::<instance_hardness::InstanceHardness>(),
    ]
}

/// What nearly every under-sampler's file needs.
mod prelude {
    pub(super) use super::cleaning::{CleaningTargets, class_by_class, keep, vote};
    pub(super) use crate::{
        Result,
        method::{Context, at_least, at_most},
        numeric::smallest_class,
        preprocess::Training,
        samplers::{Resampler, UnderSampler},
    };
}
