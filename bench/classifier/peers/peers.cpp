// Times dlib's SURF and VLFeat's mixtures for the benchmark in the folder above.
//
//   peers surf LIMIT IMAGE.pgm...        writes IMAGE.pgm.points; prints seconds for each
//   peers mixture SAMPLES DIM COMPONENTS SET FEW MANY
//                                        prints seconds for an EM iteration and a Fisher vector
#include <dlib/array2d.h>
#include <dlib/image_keypoint/surf.h>

#include <ctime>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

extern "C" {
#include <vl/fisher.h>
#include <vl/gmm.h>
}

template <typename Job>
double quickest(int runs, Job job) {
  double least = 1e9;
  for (int run = 0; run < runs; run++) {
    auto start = std::clock();
    job();
    least = std::min(least, double(std::clock() - start) / CLOCKS_PER_SEC);
  }
  return least;
}

void surf(long limit, const std::string& path) {
  std::ifstream in(path, std::ios::binary);
  std::string magic;
  long width, height, top;
  in >> magic >> width >> height >> top;
  in.get();
  dlib::array2d<unsigned char> image(height, width);
  in.read(reinterpret_cast<char*>(&image[0][0]), width * height);
  std::vector<dlib::surf_point> points;
  std::cout << quickest(2, [&] { points = dlib::get_surf_points(image, limit); }) << "\n";
  std::ofstream out(path + ".points", std::ios::binary);
  for (const auto& point : points) {
    std::vector<float> values{float(point.p.center.x()), float(point.p.center.y()), float(point.p.scale)};
    values.insert(values.end(), point.des.begin(), point.des.end());
    out.write(reinterpret_cast<char*>(values.data()), values.size() * sizeof(float));
  }
}

void mixture(const std::string& path, size_t dim, size_t components, size_t set, int few, int many) {
  std::ifstream in(path, std::ios::binary | std::ios::ate);
  std::vector<float> samples(in.tellg() / sizeof(float));
  in.seekg(0).read(reinterpret_cast<char*>(samples.data()), samples.size() * sizeof(float));
  size_t n = samples.size() / dim;
  vl_set_num_threads(1);
  VlGMM* gmm = nullptr;
  auto fit = [&](int iterations) {
    return quickest(2, [&] {
      if (gmm) vl_gmm_delete(gmm);
      vl_rand_seed(vl_get_rand(), 1);
      gmm = vl_gmm_new(VL_TYPE_FLOAT, dim, components);
      vl_gmm_set_max_num_iterations(gmm, iterations);
      vl_gmm_cluster(gmm, samples.data(), n);
    });
  };
  double shorter = fit(few);
  std::cout << (fit(many) - shorter) / (many - few) << "\n";
  std::vector<float> vector(2 * dim * components);
  std::cout << quickest(3, [&] {
    for (size_t from = 0; from + set <= n; from += set)
      vl_fisher_encode(vector.data(), VL_TYPE_FLOAT, vl_gmm_get_means(gmm), dim, components, vl_gmm_get_covariances(gmm),
                       vl_gmm_get_priors(gmm), &samples[from * dim], set, VL_FISHER_FLAG_IMPROVED);
  }) / (n / set) << "\n";
  vl_gmm_delete(gmm);
}

int main(int argc, char** argv) {
  auto number = [&](int i) { return std::stoi(argv[i]); };
  if (argc > 2 && std::string(argv[1]) == "surf") {
    for (int i = 3; i < argc; i++) surf(number(2), argv[i]);
  } else if (argc == 8) {
    mixture(argv[2], number(3), number(4), number(5), number(6), number(7));
  } else {
    return 2;
  }
}
