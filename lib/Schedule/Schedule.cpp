//===- Schedule.cpp - Schedules, and the kernels they give ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Schedule/Schedule.h"

#include "Analysis/Kernels.h"
#include "offload/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::offload;

ArrayAttr offload::findSteps(KernelOp kernel, const Target &target,
                             bool asGpu) {
  auto schedule = getMark<ScheduleAttr>(kernel);
  if (!schedule)
    return nullptr;
  StringRef kind = asGpu || target.getHardware().isGpu ? "gpu" : "cpu";
  bool isEmulated = asGpu && !target.getHardware().isGpu;
  for (StringRef name :
       {isEmulated ? kind : target.getArch(), kind, StringRef("any")})
    if (auto steps = schedule.getTargets().getAs<ArrayAttr>(name))
      return steps;
  return nullptr;
}

ModuleOp offload::findScheduled(ModuleOp host, const Target &target) {
  for (auto module : host.getOps<ModuleOp>())
    if (getTarget(module) == &target && !module.getOps<KernelOp>().empty())
      return module;
  return nullptr;
}

static MappingAttr findMapping(KernelOp kernel, StringRef arch) {
  auto mappings = getMark<MappingsAttr>(kernel);
  return mappings ? mappings.getTargets().getAs<MappingAttr>(arch) : nullptr;
}

Mapping offload::getMapping(KernelOp kernel, StringRef arch) {
  assert(findMapping(kernel, arch) && "the kernel is scheduled for the target");
  return Mapping::get(findMapping(kernel, arch));
}

FailureOr<SmallVector<ImageGroup>>
offload::groupImages(KernelOp kernel, ArrayRef<ImageOp> images) {
  SmallVector<ImageGroup> groups;
  // Whether each group's images say if the kernel starts early.
  SmallVector<bool> settled;
  SmallVector<int64_t> takeAny;
  std::vector<Mapping> loops;
  bool hasGpu = llvm::any_of(images, [](ImageOp image) {
    const Target *target = Target::find(image.getArch());
    return target && target->getHardware().isGpu;
  });
  for (auto [index, image] : llvm::enumerate(images)) {
    StringRef arch = ImageOp(image).getArch();
    const Target *target = Target::find(arch);
    if (!target || !findMapping(kernel, arch))
      return requirePass(kernel, "offload-schedule-kernels");
    Mapping mapping = getMapping(kernel, arch);
    // A CPU's code knows a stated block, and so runs in a GPU's smaller one
    // too.
    if (!mapping.blocks &&
        (!seesBlock(kernel) || (hasGpu && !target->getHardware().isGpu))) {
      takeAny.push_back(int64_t(index));
      loops.push_back(mapping);
      continue;
    }
    // The runtime ignores the request for an image that cannot start early.
    bool matters = target->getHardware().startsEarly;
    size_t at = 0;
    while (at < groups.size() &&
           (groups[at].mapping.threads != mapping.threads ||
            groups[at].mapping.blocks != mapping.blocks ||
            groups[at].mapping.teams != mapping.teams ||
            groups[at].mapping.product != mapping.product ||
            groups[at].mapping.dynamicBytes != mapping.dynamicBytes ||
            groups[at].mapping.tables != mapping.tables ||
            (matters && settled[at] &&
             groups[at].mapping.startsEarly != mapping.startsEarly)))
      ++at;
    if (at == groups.size()) {
      groups.push_back({mapping, {}});
      settled.push_back(false);
    }
    if (matters)
      groups[at].mapping.startsEarly = mapping.startsEarly;
    settled[at] = settled[at] || matters;
    groups[at].images.push_back(int64_t(index));
  }
  if (groups.empty())
    groups.push_back(
        {{AffineMap::getMultiDimIdentityMap(3, kernel.getContext()), {}}, {}});
  llvm::append_range(groups.front().images, takeAny);
  groups.front().loops = loops;
  return groups;
}

namespace {
template <typename Step, std::unique_ptr<Pass> (*Create)()>
struct StepModel
    : StepAttrInterface::ExternalModel<StepModel<Step, Create>, Step> {
  static void attach(MLIRContext &context) {
    Step::template attachInterface<StepModel>(context);
  }
  std::unique_ptr<Pass> createPass(Attribute) const { return Create(); }
};
} // namespace

void offload::registerStepPasses(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, OffloadDialect *) {
    StepModel<PromoteAttr, createPromotePass>::attach(*context);
    StepModel<LoadEarlyAttr, createLoadEarlyPass>::attach(*context);
    StepModel<InteriorAttr, createInteriorPass>::attach(*context);
    StepModel<CoarsenAttr, createCoarsenPass>::attach(*context);
    StepModel<VectorizeAttr, createVectorizePass>::attach(*context);
    StepModel<NarrowAttr, createNarrowPass>::attach(*context);
    StepModel<DistributeAttr, createDistributePass>::attach(*context);
    StepModel<BlockTileAttr, createBlockTilePass>::attach(*context);
    StepModel<ProductAttr, createProductPass>::attach(*context);
    StepModel<TeamAttr, createTeamPass>::attach(*context);
    StepModel<PrivatizeAttr, createPrivatizePass>::attach(*context);
    StepModel<StageAttr, createStagePass>::attach(*context);
    StepModel<EarlyStartAttr, createEarlyStartPass>::attach(*context);
    StepModel<OccupancyAttr, createOccupancyPass>::attach(*context);
    StepModel<ZigzagAttr, createZigzagPass>::attach(*context);
  });
}
