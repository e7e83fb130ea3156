package datasets

// MovieLens100K is GroupLens's 100,000 film ratings, with titles, the item fields
// genre and year, and the user fields age, gender, occupation and zip.
func MovieLens100K() Source {
	return Source{origin: published{
		title: "MovieLens-100K", folder: "ml-100k", credit: movieLensCredit, terms: movieLensTerms,
		url: "https://files.grouplens.org/datasets/movielens/ml-100k.zip", archiveMD5: "0e33842e24a9c977be4e0107933c0723",
		files: []publishedFile{
			{name: "u.item", optional: true, sha256: "553841ebc7de3a0fd0d6b62a204ea30c1e651aacfb2814c7a6584ac52f2c5701"},
			{name: "u.user", optional: true, sha256: "f120e114da2e8cf314fd28f99417c94ae9ddf1cb6db8ce0e4b5995d40e90e62c"},
			{name: "u.data", sha256: "06416e597f82b7342361e41163890c81036900f418ad91315590814211dca490"},
		},
		read: readMovieLens100K,
	}}
}

// MovieLens1M is GroupLens's million film ratings, with the same fields as MovieLens100K.
// In place of ratings.dat, its folder may hold one table named ratings*.tsv or ratings*.csv, plain or gzipped.
func MovieLens1M() Source {
	return Source{origin: published{
		title: "MovieLens-1M", folder: "ml-1m", credit: movieLensCredit, terms: movieLensTerms,
		url: "https://files.grouplens.org/datasets/movielens/ml-1m.zip", archiveMD5: "c4d9eecfca2ab87c1945afe126590906",
		files: []publishedFile{
			{name: "movies.dat", optional: true, sha256: "0140fc2356357c1a851d0f52e893a1e4d3696df632c4141cea8d5bc3d621f0b9"},
			{name: "users.dat", optional: true, sha256: "1dc3a95300cb19f7c10e027daf29b8cdf1d908dab65b5edfb45950aa389a10a3"},
			{name: "ratings.dat", standIn: "ratings*.[ct]sv"},
		},
		read: readMovieLens1M,
	}}
}

// Beauty is the 5-core of Amazon's beauty reviews, in time order but without times, with the item field attribute.
func Beauty() Source {
	return Source{origin: published{
		title: "Amazon Beauty", folder: "beauty", url: s3RecURL, terms: noTerms,
		credit: "McAuley et al.; prepared by Zhou et al. for S3-Rec",
		files: []publishedFile{
			{name: "Beauty_item2attributes.json", optional: true, sha256: "129e40f67486f6877eff0f5318cfa8530ee8ac23d8b0d1de04e1bb7a2ba0b2d4"},
			{name: "Beauty.txt", sha256: "226cce9c3105299ca0db9615d7d3fb32b3175e90da43100ae352599f0f0107b8"},
		},
		read: readS3Rec,
	}}
}

// LastFM is the artists that Last.fm users tagged, in time order but without times, with the item field attribute.
// Its Candidates are the 99 negatives for each user that S3-Rec's authors drew.
func LastFM() Source {
	return Source{origin: published{
		title: "LastFM", folder: "lastfm", url: s3RecURL, terms: noTerms,
		credit: "HetRec 2011; prepared by Zhou et al. for S3-Rec",
		files: []publishedFile{
			{name: "LastFM_item2attributes.json", optional: true, sha256: "a4ccd678dc9ff6d43fe5073f491db5c9b02eb98dfa4f8c0382913a784be217ef"},
			{name: "LastFM_sample.txt", optional: true, sha256: "60194cc2e4fd1aa8b5dc8872e1f3af9c6abd09c39d478d3df9337cb97e6e2f0d"},
			{name: "LastFM.txt", sha256: "9ded486adb5b0fe9dc761950afa0a9a05e93ff018992e0c52bf11afec529f802"},
		},
		read: readLastFM,
	}}
}

// Yoochoose100K is anonymous click sessions; each session is a user. It comes with a
// split: its test file is Test, and the sessions that end in its training file's last day are Valid.
func Yoochoose100K() Source {
	return Source{origin: published{
		title: "Yoochoose-100K", folder: "yoochoose-100k", terms: noTerms, hasSplit: true,
		credit: "YOOCHOOSE, RecSys Challenge 2015; prepared for the session-rec framework",
		url:    "https://raw.githubusercontent.com/rn5l/session-rec/5dcd583cbd8d44703a5248b9a308945f24b91390/data/rsc15/prepared/",
		files: []publishedFile{
			{name: "yoochoose-clicks-100k_train_full.txt", sha256: "9842c90358298ee784fcf0c9dccb2eeb283ab04368e53bdeee896747f4c03e1e"},
			{name: "yoochoose-clicks-100k_test.txt", sha256: "380410c606403531019e1ec0b4d192ef90492d594b9b5a91633b860618dd7136"},
		},
		read: readYoochoose,
	}}
}

// CMLRetailRocket is the part of Retail Rocket's log that the CML paper is measured on, with the behaviours view, cart
// and buy. It comes with one test purchase for each user, whose newest training event is Valid.
func CMLRetailRocket() Source {
	return Source{origin: published{
		title: "Retail Rocket (CML)", folder: "cml-retailrocket", hasSplit: true,
		credit: "Retail Rocket; prepared by Wei et al. for CML", terms: "reported to be CC BY-NC-SA 4.0",
		url: "https://raw.githubusercontent.com/HKUDS/SSLRec/7597c31ce3f78c7497918d886b90df6d4d02cad5/datasets/multi_behavior/retail_rocket/",
		files: []publishedFile{
			{name: "train_mat_view.pkl", sha256: "a2cc3b40b93cc65c92cd92802d10e0410dfd0d9b9ae295e80a8e738958f18419"},
			{name: "train_mat_cart.pkl", sha256: "354822257ad20abee92fc9970755a70ad6725328e3318be62419244aecc45616"},
			{name: "train_mat_buy.pkl", sha256: "7a82e52e84199fa5c038df73bb5aacbe82d675663cbf404110050f676b45ee3f"},
			{name: "test_mat.pkl", sha256: "9bdb5afddca322712f4b0c3a1a2ed981eb4241c4c04da1ab871e7ce1ce424502"},
		},
		read: readCML,
	}}
}

// CMLTmall is the CML paper's Tmall data, with the behaviours view, favourite, cart and buy, in the form of CMLRetailRocket.
// Its files have no pinned checksums, so they are never downloaded.
func CMLTmall() Source { return cmlByHand("Tmall (CML)", "cml-tmall", "tmall", "pv") }

// CMLIJCAI is CMLTmall for the paper's IJCAI-15 data, which has click in place of view.
func CMLIJCAI() Source { return cmlByHand("IJCAI (CML)", "cml-ijcai", "ijcai_15", "click") }

func cmlByHand(title, folder, page, shallowest string) Source {
	return Source{origin: published{
		title: title, folder: folder, hasSplit: true, byHand: true, credit: "Alibaba; prepared by Wei et al. for CML", terms: noTerms,
		url: "https://github.com/HKUDS/SSLRec/tree/main/datasets/multi_behavior/" + page,
		files: []publishedFile{{name: "train_mat_" + shallowest + ".pkl"}, {name: "train_mat_fav.pkl"}, {name: "train_mat_cart.pkl"},
			{name: "train_mat_buy.pkl"}, {name: "test_mat.pkl"}},
		read: readCML,
	}}
}

// Deskdrop is a year of one company's readers and articles, with five behaviours, logged sessions, and the context
// fields userAgent, userRegion and userCountry. Its host asks for an account, so it is never downloaded.
func Deskdrop() Source {
	return Source{origin: inDataFolder{title: "Deskdrop", folder: "deskdrop", credit: "CI&T; published by Gabriel Moreira",
		page:  "https://www.kaggle.com/datasets/gspmoreira/articles-sharing-reading-from-cit-deskdrop",
		files: []string{"users_interactions.csv"}}}
}

const (
	movieLensCredit = "GroupLens, University of Minnesota; Harper and Konstan, The MovieLens Datasets (2015)"
	movieLensTerms  = "research only, with credit; no redistribution"
	noTerms         = "none found; ask the makers before redistribution or commercial use"
	s3RecURL        = "https://raw.githubusercontent.com/RUCAIBox/CIKM2020-S3Rec/2a81540ae18615d88ef88227b0c066e5b74781e5/data/"
)
