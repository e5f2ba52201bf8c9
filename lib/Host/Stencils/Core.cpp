//===- Core.cpp - Where no sweep meets an edge ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Host/Stencils/Core.h"

#include "Host/Interior.h"

using namespace mlir;
using namespace mlir::offload;

Core::Core(Trace &trace, const Chain &chain) : end(chain.extents) {
  Emitter &emit = trace.getEmitter();
  first.fill(emit.index(0));
  for (const Field &field : chain.fields)
    for (auto [heading, size] :
         llvm::zip(chain.getHeadings(), emit.dims(field.buffer)))
      end[heading] = emit.min(end[heading], size);

  for (const Sweep &sweep : chain.sweeps) {
    LaunchOp launch = sweep.launch;
    Interior interior(sweep.body->get());
    Copier copier(emit, interior.getKernel(), launch.getArgs(),
                  launch.getThreads());
    Interior::Box box = interior.emitBox(emit, copier);
    auto isSteady = [&](Value limit) {
      return !limit || trace.isSteady(limit);
    };
    if (sweep.isEdge || !isSteady(box.exists) ||
        !llvm::all_of(llvm::concat<Value>(box.first, box.end), isSteady)) {
      box = {{}, {}, emit.boolean(true)};
      interior.outcomes.clear();
    }
    outcomes.push_back(interior.outcomes);
    for (Heading heading : chain.getHeadings()) {
      Value from = sweep.origin[heading],
            to = emit.add(from, sweep.counts[heading]);
      int axis = sweep.axes[heading];
      if (axis < 0) {
        // The box keeps the larger side.
        Value isLow = emit.lt(from, emit.div(chain.extents[heading], 2));
        first[heading] = emit.max(first[heading], emit.select(isLow, to, 0));
        end[heading] =
            emit.select(isLow, end[heading], emit.min(end[heading], from));
      } else if (!sweep.isEdge) {
        if (box.end[axis])
          to = emit.min(to, emit.add(from, box.end[axis]));
        if (box.first[axis])
          from = emit.max(from, emit.add(from, box.first[axis]));
        first[heading] = emit.max(first[heading], from);
        end[heading] = emit.select(box.exists, emit.min(end[heading], to), 0);
      }
    }
  }
  for (Heading heading : chain.getHeadings()) {
    first[heading] = emit.min(first[heading], chain.extents[heading]);
    end[heading] = emit.max(end[heading], 0);
  }
}
