# The public data sets. catalogue.py explains each field; columns count from 0.

echocardiogram:
  studies: {networks: two-class}
  credit: Collector Dr. Evlin Kinney (Reed Institute); donor Steven Salzberg
  licence: not checked
  files:
  - name: echocardiogram.data
    sha256: 3d7dc4b3daef837f1b3b3c042e561697d6add718a2d6694de824faf1f1e340d4
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/echocardiogram/echocardiogram.data']
  recipe:
    label: 1
    drop: [0, 9, 10, 11, 12]
    nominal: [3]
    skip_lines: [50]
    columns: [survival, class, age, pericardial_effusion, fractional_shortening, epss, lvdd, wall_motion_score,
      wall_motion_index, mult, name, group, alive_at_1]
    labels: {'0': dead, '1': alive}
  expected:
    rows: 131
    attributes: 7
    classes: {dead: 88, alive: 43}

hepatitis:
  studies: {networks: two-class}
  quick: true
  credit: G. Gong (CMU) via Bojan Cestnik
  licence: reportedly CC BY 4.0
  files:
  - name: hepatitis.data
    sha256: 9971f9d18abb4fc9dd6749eefb0f864b36fa7bdd59f54188c0b148a5c28214bc
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/hepatitis/hepatitis.data']
    packaged: data/classification/hepatitis/hepatitis.data.txt
  recipe:
    label: 0
    nominal: [2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 19]
    columns: [class, age, sex, steroid, antivirals, fatigue, malaise, anorexia, liver_big, liver_firm, spleen_palpable,
      spiders, ascites, varices, bilirubin, alk_phosphate, sgot, albumin, protime, histology]
    labels: {'1': die, '2': live}
  expected:
    rows: 155
    attributes: 19
    classes: {live: 123, die: 32}

heart_s:
  studies: {networks: two-class}
  credit: StatLog project
  licence: not checked
  files:
  - name: heart.dat
    sha256: f5f3b4204c285bafadd85cb735f38b47689f2be7047feb172dcbeab648110bf9
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/statlog/heart/heart.dat']
  recipe:
    separator: whitespace
    label: 13
    columns: [age, sex, chest_pain, blood_pressure, cholesterol, high_blood_sugar, resting_ecg, max_heart_rate,
      exercise_angina, oldpeak, slope, vessels, thal, class]
    labels: {'1': absent, '2': present}
  expected:
    rows: 270
    attributes: 13
    classes: {absent: 150, present: 120}

heart:
  studies: {networks: two-class}
  credit: Robert Detrano (Cleveland Clinic); heart-disease.names asks publications to name the principal investigators
    it lists
  licence: reportedly CC BY 4.0
  files:
  - name: processed.cleveland.data
    sha256: a74b7efa387bc9d108d7d0115d831fe9b414b29ae7124f331b622b4efa0427c8
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/heart-disease/processed.cleveland.data']
  recipe:
    label: 13
    columns: [age, sex, chest_pain, blood_pressure, cholesterol, high_blood_sugar, resting_ecg, max_heart_rate,
      exercise_angina, oldpeak, slope, vessels, thal, class]
    labels: {'0': absent, '1': present, '2': present, '3': present, '4': present}
  expected:
    rows: 303
    attributes: 13
    classes: {absent: 164, present: 139}

horse:
  studies: {networks: two-class}
  credit: Mary McLeish and Matt Cecile (Guelph); donor Will Taylor
  licence: reportedly CC BY 4.0
  files:
  - name: horse-colic.data
    sha256: 270db486c78796143ffa84b4808118b3d4b96d1bd0f70bf22b3bb0bfca21e547
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/horse-colic/horse-colic.data']
  - name: horse-colic.test
    sha256: 2c14b28c71da2a4778a6f161819804e032545a1c13f73fddf5d5b220c7ae3853
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/horse-colic/horse-colic.test']
  recipe:
    separator: whitespace
    label: 23
    drop: [2, 22, 24, 25, 26]
    nominal: [0, 1, 6, 7, 8, 9, 10, 11, 12, 13, 14, 16, 17, 20, 27]
    labels: {'1': 'yes', '2': 'no'}
  expected:
    rows: 368
    attributes: 22
    classes: {'yes': 232, 'no': 136}

credit:
  studies: {networks: two-class}
  credit: Confidential source; submitted by J. Ross Quinlan
  licence: not checked
  files:
  - name: crx.data
    sha256: fff49bc186cbddb3ace7371d40d9fbbb3af4f126019c13ff3f562249b1454f4d
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/credit-screening/crx.data']
  recipe:
    label: 15
    nominal: [0, 3, 4, 5, 6, 8, 9, 11, 12]
  expected:
    rows: 690
    attributes: 15
    classes: {'-': 383, +: 307}

breast-w:
  studies: {networks: two-class}
  credit: Dr. William H. Wolberg (University of Wisconsin Hospitals); donor Olvi Mangasarian; citation request in
    the .names file
  licence: not checked
  files:
  - name: breast-cancer-wisconsin.data
    sha256: 402c585309c399237740f635ef9919dc512cca12cbeb20de5e563a4593f22b64
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/breast-cancer-wisconsin/breast-cancer-wisconsin.data']
  recipe:
    label: 10
    drop: [0]
    columns: [id, clump_thickness, cell_size, cell_shape, adhesion, epithelial_size, bare_nuclei, chromatin, nucleoli,
      mitoses, class]
    labels: {'2': benign, '4': malignant}
  expected:
    rows: 699
    attributes: 9
    classes: {benign: 458, malignant: 241}

diabetes:
  studies: {networks: two-class, boosting: low}
  credit: National Institute of Diabetes and Digestive and Kidney Diseases; donor Vincent Sigillito
  licence: withdrawn from UCI; do not redistribute
  files:
  - name: pima-indians-diabetes.data
    sha256: 06f5b7c2cd7bca686fda4f92eab5f61e7ff6426a9acefa2e3dda04fc54293cf5
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/pima-indians-diabetes/pima-indians-diabetes.data',
      'https://raw.githubusercontent.com/nebiljabari/Pima-Indian-Diabetes-Study/644641bcb55ac6bf7750c4ab54a26b5e8e922925/pima-indians-diabetes.data']
  positive: positive
  recipe:
    label: 8
    columns: [pregnancies, glucose, blood_pressure, skin_fold, insulin, bmi, pedigree, age, class]
    labels: {'0': negative, '1': positive}
  expected:
    rows: 768
    attributes: 8
    classes: {negative: 500, positive: 268}

german:
  studies: {networks: two-class, boosting: low}
  quick: true
  credit: Prof. Hans Hofmann (Hamburg); numeric version by Strathclyde University
  licence: not checked
  files:
  - name: german.data
    sha256: b21f3d81db8071257d5ff1deaeba1fd4303b62712e6fcc9715c7a86202cb5871
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/statlog/german/german.data']
    packaged: data/classification/german/german.data.txt
  - name: german.data-numeric
    sha256: 2752b044394958ab6dd193a0b56ca0f0b3a2d8bc7cb8c008e35a5e84bbec02f8
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/statlog/german/german.data-numeric']
    packaged: data/classification/german/german.data-numeric.txt
  positive: bad
  recipe:
    read: [german.data-numeric]
    separator: whitespace
    label: 24
    labels: {'1': good, '2': bad}
  variants:
    symbolic:
      read: [german.data]
      label: 20
      nominal: [0, 2, 3, 5, 6, 8, 9, 11, 13, 14, 16, 18, 19]
      columns: [checking_account, duration, credit_history, purpose, amount, savings, employed_since, installment_rate,
        personal_status, other_debtors, residence_since, property, age, other_plans, housing, existing_credits,
        job, dependants, telephone, foreign_worker, class]
  expected:
    rows: 1000
    attributes: 24
    classes: {good: 700, bad: 300}

euthyroid:
  studies: {networks: two-class}
  credit: Garavan Institute, Sydney; donor J. Ross Quinlan
  licence: reportedly CC BY 4.0
  files:
  - name: sick-euthyroid.data
    sha256: 6b93c0a10c6a1760d47864eb9f4592750cbfac389d9a64b9feec17f2690374c4
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/thyroid-disease/sick-euthyroid.data']
  recipe:
    label: 0
    nominal: [2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 16, 18, 20, 22, 24]
    columns: [class, age, sex, on_thyroxine, query_on_thyroxine, on_antithyroid_medication, thyroid_surgery, query_hypothyroid,
      query_hyperthyroid, pregnant, sick, tumor, lithium, goitre, TSH_measured, TSH, T3_measured, T3, TT4_measured,
      TT4, T4U_measured, T4U, FTI_measured, FTI, TBG_measured, TBG]
  expected:
    rows: 3163
    attributes: 25
    classes: {negative: 2870, sick-euthyroid: 293}

hypothyroid:
  studies: {networks: two-class}
  quick: true
  credit: Garavan Institute, Sydney; donor J. Ross Quinlan
  licence: reportedly CC BY 4.0
  files:
  - name: hypothyroid.data
    sha256: ffba466e9844cf7d6d8fde1f89209c6ab1d583c865abb449bb6ab8c70875f4c4
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/thyroid-disease/hypothyroid.data']
    packaged: data/classification/hypothyroid/hypothyroid.data.txt
  recipe:
    label: 0
    nominal: [2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 16, 18, 20, 22, 24]
    columns: [class, age, sex, on_thyroxine, query_on_thyroxine, on_antithyroid_medication, thyroid_surgery, query_hypothyroid,
      query_hyperthyroid, pregnant, sick, tumor, lithium, goitre, TSH_measured, TSH, T3_measured, T3, TT4_measured,
      TT4, T4U_measured, T4U, FTI_measured, FTI, TBG_measured, TBG]
  expected:
    rows: 3163
    attributes: 25
    classes: {negative: 3012, hypothyroid: 151}

lymphography:
  studies: {networks: multi-class}
  credit: M. Zwitter and M. Soklic, Institute of Oncology, Ljubljana (citation required); donors I. Kononenko, B.
    Cestnik
  licence: reportedly CC BY 4.0, with an older restricted-use notice; do not redistribute
  files:
  - name: lymphography.data
    sha256: e17d22d071341af08a505a10eb558afc835e302b02c8b381c1fa3dd305731935
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/lymphography/lymphography.data']
  recipe:
    label: 0
    nominal: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18]
    labels: {'1': normal find, '2': metastases, '3': malign lymph, '4': fibrosis}
  expected:
    rows: 148
    attributes: 18
    classes: {metastases: 81, malign lymph: 61, fibrosis: 4, normal find: 2}

glass:
  studies: {networks: multi-class}
  quick: true
  credit: B. German (Home Office Forensic Science Service); donor Vina Spiehler
  licence: reportedly CC BY 4.0
  files:
  - name: glass.data
    sha256: dd67373f4baf2807345df02cbfef2093d342e61ad0d82a4fb79af43ef8ce449d
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/glass/glass.data']
    packaged: data/classification/glass/glass.data.txt
  recipe:
    label: 10
    drop: [0]
    columns: [id, RI, Na, Mg, Al, Si, K, Ca, Ba, Fe, class]
    labels: {'1': building_windows_float_processed, '2': building_windows_non_float_processed, '3': vehicle_windows_float_processed,
      '5': containers, '6': tableware, '7': headlamps}
  expected:
    rows: 214
    attributes: 9
    classes: {building_windows_non_float_processed: 76, building_windows_float_processed: 70, headlamps: 29, vehicle_windows_float_processed: 17,
      containers: 13, tableware: 9}

soybean:
  studies: {networks: multi-class}
  credit: R. S. Michalski and R. L. Chilausky; donors Ming Tan, Jeff Schlimmer
  licence: not checked
  files:
  - name: soybean-large.data
    sha256: 04b99f2728ded9f544022d2b4f6cce0ebe11ef5c9d44f10e21acd7093876507e
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/soybean/soybean-large.data']
  - name: soybean-large.test
    sha256: ff1c5f5c41ddc9a8e3746648a2fe5cafb6b0eef86bd49575decbb665e1b6a104
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/soybean/soybean-large.test']
  recipe:
    label: 0
    nominal: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27,
      28, 29, 30, 31, 32, 33, 34, 35]
  expected:
    rows: 683
    attributes: 35
    classes: {brown-spot: 92, alternarialeaf-spot: 91, frog-eye-leaf-spot: 91, phytophthora-rot: 88, brown-stem-rot: 44,
      anthracnose: 44, diaporthe-stem-canker: 20, charcoal-rot: 20, rhizoctonia-root-rot: 20, powdery-mildew: 20,
      downy-mildew: 20, bacterial-blight: 20, bacterial-pustule: 20, purple-seed-stain: 20, phyllosticta-leaf-spot: 20,
      2-4-d-injury: 16, diaporthe-pod-&-stem-blight: 15, cyst-nematode: 14, herbicide-injury: 8}

annealing:
  studies: {networks: multi-class}
  credit: Donated by David Sterling and Wray Buntine
  licence: not checked
  files:
  - name: anneal.data
    sha256: d72d954215fe205ba51365a5850ec7db9a0def2b1f5514250db6248852bd0789
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/annealing/anneal.data']
  - name: anneal.test
    sha256: ccc4601cb1dcf0da78444e206aeed69896ada93616776775bc51fb59138afa37
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/annealing/anneal.test']
  recipe:
    label: 38
    nominal: [0, 1, 2, 5, 6, 7, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29,
      30, 31, 35, 36, 37]
    missing_is_a_value: true
  expected:
    rows: 898
    attributes: 38
    classes: {'3': 684, '2': 99, '5': 67, U: 40, '1': 8}

vowel:
  studies: {networks: multi-class}
  credit: Deterding vowel data; context version by Peter Turney
  licence: not checked
  files:
  - name: vowel-context.data
    sha256: 1e5c40bdd0b6705c75586eb23f5d9c3078e9588f48bc5c2c98da219fe83fff29
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/undocumented/connectionist-bench/vowel/vowel-context.data']
  recipe:
    separator: whitespace
    label: 13
    drop: [0, 1, 2]
  expected:
    rows: 990
    attributes: 10
    classes: {'0': 90, '1': 90, '2': 90, '3': 90, '4': 90, '5': 90, '6': 90, '7': 90, '8': 90, '9': 90, '10': 90}

splice:
  studies: {networks: multi-class}
  credit: Genbank 64.1; donors G. Towell, M. Noordewier, J. Shavlik
  licence: reportedly CC BY 4.0
  files:
  - name: splice.data
    sha256: ebbae10c85d3c285e2a2489a37e42bc2ee8d91d15005e391a9962fa3389a114f
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/molecular-biology/splice-junction-gene-sequences/splice.data']
  recipe:
    label: 0
    drop: [1]
    spell_out: 2
    nominal: [2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28,
      29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 52, 53, 54, 55,
      56, 57, 58, 59, 60, 61]
  expected:
    rows: 3190
    attributes: 60
    classes: {N: 1655, IE: 768, EI: 767}

abalone:
  studies: {networks: multi-class}
  quick: true
  credit: Warwick Nash et al., Marine Research Laboratories Taroona, Tasmania; donor Sam Waugh
  licence: not checked
  files:
  - name: abalone.data
    sha256: de37cdcdcaaa50c309d514f248f7c2302a5f1f88c168905eba23fe2fbc78449f
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/abalone/abalone.data']
    packaged: data/classification/abalone/abalone.data.txt
  recipe:
    label: 0
    columns: [class, length, diameter, height, whole_weight, shucked_weight, viscera_weight, shell_weight, rings]
  expected:
    rows: 4177
    attributes: 8
    classes: {M: 1528, I: 1342, F: 1307}

satellite:
  studies: {networks: multi-class, boosting: severe}
  quick: true
  credit: Ashwin Srinivasan (Strathclyde); Landsat data from NASA via the Australian Centre for Remote Sensing
  licence: not checked
  files:
  - name: sat.trn
    sha256: e896dc88a960fa2404160fc4c3cb3dc53fcf4afd80ba920bf2d261bd42d12613
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/statlog/satimage/sat.trn']
    packaged: data/classification/satimage/sat.trn.txt
  - name: sat.tst
    sha256: 4b9167b8a92baafafed7c8809aef86d0683a5e685c19d98d119fa6974f0f2479
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/statlog/satimage/sat.tst']
    packaged: data/classification/satimage/sat.tst.txt
  positive: damp grey soil
  recipe:
    separator: whitespace
    label: 36
    labels: {'1': red soil, '2': cotton crop, '3': grey soil, '4': damp grey soil, '5': soil with vegetation stubble,
      '7': very damp grey soil}
  variants:
    binary: {one_against_rest: true}
  expected:
    rows: 6435
    attributes: 36
    classes: {red soil: 1533, very damp grey soil: 1508, grey soil: 1358, soil with vegetation stubble: 707, cotton crop: 703,
      damp grey soil: 626}

kdd99:
  studies: {networks: kdd99}
  credit: KDD Cup 1999, UCI KDD Archive; derived from the 1998 DARPA evaluation by MIT Lincoln Labs; Stolfo, Fan,
    Lee, Prodromidis, Chan
  licence: not checked
  files:
  - name: kddcup.data_10_percent.gz
    sha256: 8045aca0d84e70e622d1148d7df782496f6333bf6eb979a1b0837c42a9fd9561
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/kddcup99-mld/kddcup.data_10_percent.gz', 'https://ndownloader.figshare.com/files/5976042']
  recipe:
    label: 41
    nominal: [1, 2, 3, 6, 11, 20, 21]
    columns: [duration, protocol_type, service, flag, src_bytes, dst_bytes, land, wrong_fragment, urgent, hot, num_failed_logins,
      logged_in, num_compromised, root_shell, su_attempted, num_root, num_file_creations, num_shells, num_access_files,
      num_outbound_cmds, is_host_login, is_guest_login, count, srv_count, serror_rate, srv_serror_rate, rerror_rate,
      srv_rerror_rate, same_srv_rate, diff_srv_rate, srv_diff_host_rate, dst_host_count, dst_host_srv_count, dst_host_same_srv_rate,
      dst_host_diff_srv_rate, dst_host_same_src_port_rate, dst_host_srv_diff_host_rate, dst_host_serror_rate, dst_host_srv_serror_rate,
      dst_host_rerror_rate, dst_host_srv_rerror_rate, class]
    labels: {normal.: normal, back.: dos, buffer_overflow.: u2r, ftp_write.: r2l, guess_passwd.: r2l, imap.: r2l,
      ipsweep.: probe, land.: dos, loadmodule.: u2r, multihop.: r2l, neptune.: dos, nmap.: probe, perl.: u2r, phf.: r2l,
      pod.: dos, portsweep.: probe, rootkit.: u2r, satan.: probe, smurf.: dos, spy.: r2l, teardrop.: dos, warezclient.: r2l,
      warezmaster.: r2l}
    share: 0.4
  variants:
    full: {share: 1.0}
  costs:
    normal: {normal: 0, probe: 1, dos: 2, u2r: 2, r2l: 2}
    probe: {normal: 1, probe: 0, dos: 2, u2r: 2, r2l: 2}
    dos: {normal: 2, probe: 1, dos: 0, u2r: 2, r2l: 2}
    u2r: {normal: 3, probe: 2, dos: 2, u2r: 0, r2l: 2}
    r2l: {normal: 4, probe: 2, dos: 2, u2r: 2, r2l: 0}
  expected:
    rows: 197606
    attributes: 41
    classes: {dos: 156583, normal: 38911, probe: 1642, r2l: 450, u2r: 20}

waveform:
  studies: {networks: multi-class}
  quick: true
  credit: Breiman, Friedman, Olshen, Stone (1984); donor David Aha
  source: waveform
  expected: {rows: 5000, attributes: 21}

coding:
  studies: {networks: two-class}
  credit: M. W. Craven and J. W. Shavlik, Learning to Represent Codons, IJCAI 1993
  source: absent

letter:
  studies: {boosting: severe}
  credit: David Slate (1991); Frey & Slate
  licence: reportedly CC BY 4.0
  files:
  - name: letter-recognition.data
    sha256: 2b89f3602cf768d3c8355267d2f13f2417809e101fc2b5ceee10db19a60de6e2
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/letter-recognition/letter-recognition.data']
  positive: A
  recipe: {label: 0, one_against_rest: true}
  variants:
    full: {one_against_rest: false}
  expected:
    rows: 20000
    attributes: 16
    classes: {A: 789}

cbands:
  studies: {boosting: severe}
  credit: Chromosome banding profiles, PRTools prdatasets, R.P.W. Duin, TU Delft
  licence: none stated; do not redistribute
  files:
  - name: cbands.mat
    sha256: 060815446af6f5e358c66843d4f318c901d046431b19119d711e9a0e7aaf4f96
    urls: ['http://prtools.tudelft.nl/prdatasets/cbands.mat']
  source: prtools
  positive: '1'
  recipe: {label: 30, one_against_rest: true}
  variants:
    full: {one_against_rest: false}
  expected:
    rows: 12000
    attributes: 30
    classes: {'1': 500}

pendigits:
  studies: {boosting: severe}
  credit: E. Alpaydin, F. Alimoglu
  licence: reportedly CC BY 4.0
  files:
  - name: pendigits.tra
    sha256: e2b9eb9f0d0467e2b64a4816a3420edf2b8043447576f4b84337aba44a9f97d3
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/pendigits/pendigits.tra']
  - name: pendigits.tes
    sha256: 8bd03229c5c5291fefe43e45465dd948d2645bf23328b9d993e0b777666b2015
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/pendigits/pendigits.tes']
  positive: '5'
  recipe: {label: 16, one_against_rest: true}
  variants:
    full: {one_against_rest: false}
  expected:
    rows: 10992
    attributes: 16
    classes: {'5': 1055}

optdigits:
  studies: {boosting: severe}
  credit: E. Alpaydin, C. Kaynak
  licence: reportedly CC BY 4.0
  files:
  - name: optdigits.tra
    sha256: e1b683cc211604fe8fd8c4417e6a69f31380e0c61d4af22e93cc21e9257ffedd
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/optdigits/optdigits.tra']
  - name: optdigits.tes
    sha256: 6ebb3d2fee246a4e99363262ddf8a00a3c41bee6014c373ed9d9216ba7f651b8
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/optdigits/optdigits.tes']
  positive: '8'
  recipe: {label: 64, one_against_rest: true}
  variants:
    full: {one_against_rest: false}
  expected:
    rows: 5620
    attributes: 64
    classes: {'8': 554}

mfeat-kar:
  studies: {boosting: severe}
  credit: R.P.W. Duin, TU Delft
  licence: reportedly CC BY 4.0
  files:
  - name: mfeat-kar
    sha256: db832668544497d0c06a2c1d1bfa0e17ba672812b7cfa6ed19f0941e19e1d7fa
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/mfeat/mfeat-kar']
  positive: '9'
  recipe: {separator: whitespace, rows_per_class: 200, one_against_rest: true}
  variants:
    full: {one_against_rest: false}
  expected:
    rows: 2000
    attributes: 64
    classes: {'9': 200}

mfeat-zer:
  studies: {boosting: severe}
  credit: R.P.W. Duin, TU Delft
  licence: reportedly CC BY 4.0
  files:
  - name: mfeat-zer
    sha256: d4a0e302f2f61e823b906f78818c7c0ef078c0bbc23022affd6607d60ecfe4f3
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/mfeat/mfeat-zer']
  positive: '9'
  recipe: {separator: whitespace, rows_per_class: 200, one_against_rest: true}
  variants:
    full: {one_against_rest: false}
  expected:
    rows: 2000
    attributes: 47
    classes: {'9': 200}

segment:
  studies: {boosting: severe}
  credit: Vision Group, University of Massachusetts (Carla Brodley), Statlog version
  licence: not checked
  files:
  - name: segment.dat
    sha256: d8985260e6e47056da89a4e4124c82ee88fd6072e0db139484c50ff4b390cd82
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/statlog/segment/segment.dat']
  positive: brickface
  recipe:
    separator: whitespace
    label: 19
    labels: {'1': brickface, '2': sky, '3': foliage, '4': cement, '5': window, '6': path, '7': grass}
    one_against_rest: true
  variants:
    full: {one_against_rest: false}
  expected:
    rows: 2310
    attributes: 19
    classes: {brickface: 330}

vehicle:
  studies: {boosting: low}
  quick: true
  credit: Turing Institute, Glasgow (P. Mowforth, B. Shepherd); its documentation requires acknowledging this source
  licence: not checked
  files:
  - name: xaa.dat
    sha256: 091ec73ae54031aea8432d00caaef101a445eae13196039db9079b0eac13331d
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/statlog/vehicle/xaa.dat']
    packaged: data/classification/vehicle/xaa.dat.txt
  - name: xab.dat
    sha256: 3fbc55ac03592425521df18d59ba2ed7ddca626b22f84f5fc3253ebda6b82145
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/statlog/vehicle/xab.dat']
    packaged: data/classification/vehicle/xab.dat.txt
  - name: xac.dat
    sha256: 43536f3aadb2a285fa2ba6e13dacc7013c2298fbd728f011e88669bb44856b8d
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/statlog/vehicle/xac.dat']
    packaged: data/classification/vehicle/xac.dat.txt
  - name: xad.dat
    sha256: 371b0de9ba3564d8220d8ad17c5f2f886bafebd2c486de1b0273ceb0c24d3035
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/statlog/vehicle/xad.dat']
    packaged: data/classification/vehicle/xad.dat.txt
  - name: xae.dat
    sha256: 503f9c87feb46dfaab6e3c4275e121640a39c0b30b29f120e679ce8e3fbc7be2
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/statlog/vehicle/xae.dat']
    packaged: data/classification/vehicle/xae.dat.txt
  - name: xaf.dat
    sha256: 460e14ec4746a1464d7a03671e09310695c348d6831452cb53172734a6a70531
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/statlog/vehicle/xaf.dat']
    packaged: data/classification/vehicle/xaf.dat.txt
  - name: xag.dat
    sha256: c279f285c353beaa661168e68feeac726cd446f076f717662635267d89006601
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/statlog/vehicle/xag.dat']
    packaged: data/classification/vehicle/xag.dat.txt
  - name: xah.dat
    sha256: 467735394d1a058e15da81d51fd8e1147d425e7f53392ac6b8e730a34a02049e
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/statlog/vehicle/xah.dat']
    packaged: data/classification/vehicle/xah.dat.txt
  - name: xai.dat
    sha256: feba2f3aad6db050bc7acbd224cd4e0d32846865ab5cfc53cc59baea2e1ff484
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/statlog/vehicle/xai.dat']
    packaged: data/classification/vehicle/xai.dat.txt
  positive: opel
  recipe: {separator: whitespace, label: 18, one_against_rest: true}
  variants:
    full: {one_against_rest: false}
  expected:
    rows: 846
    attributes: 18
    classes: {opel: 212}

haberman:
  studies: {boosting: low}
  credit: S. J. Haberman; donor Tjen-Sien Lim
  licence: reportedly CC BY 4.0
  files:
  - name: haberman.data
    sha256: b4b7a32586a5668f9f4d6dc8be9d1bc8cd4822523affb1f6b5bfc350681ef3e2
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/haberman/haberman.data']
  positive: died
  recipe:
    label: 3
    labels: {'1': survived, '2': died}
  expected:
    rows: 306
    attributes: 3
    classes: {died: 81}

yeast:
  studies: {boosting: low}
  quick: true
  credit: Kenta Nakai; donor Paul Horton
  licence: not checked
  files:
  - name: yeast.data
    sha256: 7cf61776fc04f527f93bf57a327b863893a1225d82df02d457e8950173218258
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/yeast/yeast.data']
    packaged: data/classification/yeast/yeast.data.txt
  positive: NUC
  recipe:
    separator: whitespace
    label: 9
    drop: [0]
    one_against_rest: true
  variants:
    full: {one_against_rest: false}
  expected:
    rows: 1484
    attributes: 8
    classes: {NUC: 429}

breast-cancer:
  studies: {boosting: low}
  credit: University Medical Centre, Institute of Oncology, Ljubljana; M. Zwitter and M. Soklic (citation requested)
  licence: reportedly CC BY 4.0, with an older restricted-use notice; do not redistribute
  files:
  - name: breast-cancer.data
    sha256: ca7d3fa97b62ff967b6894ffbb3acaaf4a51062e0149e5950b3ad6f685970b65
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/breast-cancer/breast-cancer.data']
  positive: recurrence-events
  recipe:
    label: 0
    nominal: [1, 2, 3, 4, 5, 6, 7, 8, 9]
    complete_rows_only: true
  expected:
    rows: 277
    attributes: 9
    classes: {recurrence-events: 81}

phoneme:
  studies: {boosting: low}
  credit: Dominique Van Cappel, Thomson-Sintra; ESPRIT projects ROARS and ELENA
  licence: none stated; do not redistribute
  files:
  - name: phoneme.csv
    sha256: eacbb9f7a2b2135d067bff28ed7b9adb760f61f5e91f375f91e22e7e42ace24d
    urls: ['https://raw.githubusercontent.com/jbrownlee/Datasets/master/phoneme.csv']
  positive: oral
  recipe:
    label: 5
    labels: {'0': nasal, '1': oral}
  expected:
    rows: 5404
    attributes: 5
    classes: {oral: 1586}

spambase:
  studies: {boosting: low}
  credit: M. Hopkins, E. Reeber, G. Forman, J. Suermondt (HP Labs)
  licence: reportedly CC BY 4.0
  files:
  - name: spambase.data
    sha256: b1ef93de71f97714d3d7d4f58fc9f718da7bbc8ac8a150eff2778616a8097b12
    urls: ['https://archive.ics.uci.edu/ml/machine-learning-databases/spambase/spambase.data']
  positive: spam
  recipe:
    label: 57
    labels: {'0': non-spam, '1': spam}
  expected:
    rows: 4601
    attributes: 57
    classes: {spam: 1813}

scrapie:
  studies: {boosting: severe}
  credit: L. Kuncheva's collection of medical data
  source: absent
