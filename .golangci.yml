version: "2"
linters:
  default: standard
  enable: [depguard, errorlint, misspell, revive, unconvert]
  settings:
    misspell:
      locale: UK
      mode: restricted
    # The layers of docs/architecture.md: a package never imports from a row above its own.
    depguard:
      rules:
        arithmetic:
          list-mode: lax
          files: ["!$test", "**/internal/simd/*.go", "**/internal/parallel/*.go"]
          deny: &ours [{pkg: github.com/pentimento/pentimento, desc: it is in a higher layer}]
        pixels:
          list-mode: lax
          files: ["!$test", "**/internal/raster/*.go", "**/internal/imagefile/*.go", "**/internal/document/*.go"]
          deny: *ours
          allow:
            - github.com/pentimento/pentimento/internal/simd
            - github.com/pentimento/pentimento/internal/parallel
            - github.com/pentimento/pentimento/internal/raster
            - github.com/pentimento/pentimento/internal/imagefile
        # Planes in, descriptors out.
        features:
          list-mode: lax
          files: ["!$test", "**/internal/feature/*/*.go"]
          deny: *ours
          allow:
            - github.com/pentimento/pentimento/internal/simd
            - github.com/pentimento/pentimento/internal/parallel
            - github.com/pentimento/pentimento/internal/raster
        # Matrices only: no files, no pixels.
        models:
          list-mode: lax
          files: ["!$test", "${config-path}/bggmm/*.go", "${config-path}/svm/*.go", "${config-path}/hybrid/*.go", "${config-path}/subspace/*.go", "**/internal/dense/*.go", "**/internal/cellnet/*.go"]
          deny: *ours
          allow:
            - github.com/pentimento/pentimento/internal/simd
            - github.com/pentimento/pentimento/internal/parallel
            - github.com/pentimento/pentimento/internal/dense
            - github.com/pentimento/pentimento/internal/cellnet
            - github.com/pentimento/pentimento/bggmm
            - github.com/pentimento/pentimento/svm
        # They never import each other.
        detectors:
          list-mode: lax
          files: ["!$test", "**/internal/detect/*.go", "**/internal/detect/*/*.go"]
          deny: *ours
          allow:
            - github.com/pentimento/pentimento/internal/simd
            - github.com/pentimento/pentimento/internal/parallel
            - github.com/pentimento/pentimento/internal/raster
            - github.com/pentimento/pentimento/internal/feature
            - github.com/pentimento/pentimento/internal/dense
            - github.com/pentimento/pentimento/internal/cellnet
            - github.com/pentimento/pentimento/bggmm
            - github.com/pentimento/pentimento/svm
            - github.com/pentimento/pentimento/hybrid
            - github.com/pentimento/pentimento/internal/detect$
        jobs:
          list-mode: lax
          files: ["!$test", "${config-path}/*.go", "${config-path}/outlier/*.go"]
          deny:
            - pkg: github.com/pentimento/pentimento/internal/batch
            - pkg: github.com/pentimento/pentimento/internal/classifier
            - pkg: github.com/pentimento/pentimento/internal/cli
            - pkg: github.com/pentimento/pentimento/internal/cluster
            - pkg: github.com/pentimento/pentimento/internal/evaluation
            - pkg: github.com/pentimento/pentimento/internal/manifest
            - pkg: github.com/pentimento/pentimento/internal/report
            - pkg: github.com/pentimento/pentimento/internal/web
        running:
          list-mode: lax
          files: ["!$test", "**/internal/**", "!**/internal/cli/*.go"]
          deny:
            - pkg: github.com/pentimento/pentimento/internal/cli
            - pkg: github.com/pentimento/pentimento/internal/web
  exclusions:
    presets: [std-error-handling]
    paths: [node_modules]
formatters:
  enable: [gofmt]
