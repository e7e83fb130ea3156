package datasets

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
)

// format describes a published table that File knows. The zero value is a table like any other.
type format struct {
	name   string
	header []string // names that its header has; for a file without one, its columns
	file   string   // the pattern of its file's name, which picks it from an archive
	byName bool     // its content alone could be something else

	// A file without a header is known by its first line.
	firstLine, separator string

	columns   Columns
	onlyNamed bool              // other columns are ignored
	lists     map[string]string // by column, what parts its values

	behaviours []string  // by their codes, from 0
	year       string    // of times written MMDD
	millis     string    // a column of milliseconds to add to the time
	from, to   time.Time // the period that its makers state
	oftenCut   bool      // an incomplete last line is set aside

	// The names of side tables that may lie beside a file of the given name.
	itemFile, userFile func(name string) string
	earlierFile        string // a log of earlier behaviour, as joinEarlier reads it
}

func formats() []format {
	words := strings.Fields
	called := func(name string) func(string) string { return func(string) string { return name } }
	withExtension := func(extension string) func(string) string {
		return func(name string) string { return strings.TrimSuffix(name, path.Ext(name)) + extension }
	}
	china := time.FixedZone("UTC+8", 8*60*60)
	return []format{{
		name: "Taobao UserBehavior", file: "UserBehavior.csv",
		firstLine: `^\d+,\d+,\d+,(pv|cart|fav|buy),-?\d+$`, separator: ",", header: words("user item category behaviour timestamp"),
		columns: Columns{OfItem: words("category")}, oftenCut: true,
		from: time.Date(2017, 11, 25, 0, 0, 0, 0, china), to: time.Date(2017, 12, 4, 0, 0, 0, 0, china),
	}, {
		name: "Tmall", file: "user_log_format1.csv", header: words("user_id item_id cat_id seller_id brand_id time_stamp action_type"),
		columns:    Columns{OfItem: words("cat_id seller_id brand_id")},
		behaviours: words("click cart buy favourite"), year: "2014",
	}, {
		name: "Alipay", file: "ijcai2016_taobao.csv", header: words("use_ID sel_ID ite_ID cat_ID act_ID time"),
		columns:    Columns{User: "use_ID", Item: "ite_ID", Behaviour: "act_ID", OfItem: words("sel_ID cat_ID")},
		behaviours: words("click buy"),
	}, {
		name: "Alimama's impressions", file: "raw_sample.csv", header: words("user time_stamp adgroup_id pid nonclk clk"),
		columns:  Columns{Ahead: words("pid"), Ignore: words("nonclk")}, // nonclk would give the label away
		itemFile: called("ad_feature.csv"), userFile: called("user_profile.csv"), earlierFile: "behavior_log.csv",
	}, {
		name: "Alimama's behaviour log", file: "behavior_log.csv", header: words("user time_stamp btag cate brand"),
		columns:  Columns{Item: "cate"}, // it names no items
		userFile: called("user_profile.csv"),
	}, {
		name: "Alimama as FuxiCTR joins it", header: words("clk time_stamp userid adgroup_id pid cate_id cms_segid"),
		columns: Columns{
			Ahead: words("pid click_sequence"), OfItem: words("cate_id campaign_id customer brand price"),
			OfUser: words("cms_segid cms_group_id final_gender_code age_level pvalue_level shopping_level occupation new_user_class_level"),
		},
		lists: map[string]string{"click_sequence": "^"},
	}, {
		name: "Retail Rocket", file: "events.csv", header: words("timestamp visitorid event itemid transactionid"),
	}, {
		name: "Amazon reviews", file: "*.json", header: words("reviewerID asin overall unixReviewTime reviewText"),
		columns:   Columns{User: "reviewerID", Item: "asin", Time: "unixReviewTime", Rating: "overall", Context: words("verified")},
		onlyNamed: true,
		itemFile: func(name string) string {
			return "meta_" + strings.TrimPrefix(strings.Replace(name, "_5.json", ".json", 1), "reviews_")
		},
	}, {
		name: "Yoochoose", file: "yoochoose-clicks.dat",
		firstLine: `^\d+,201\d-\d\d-\d\dT[\d:]{8}\.\d{3}Z,\d{9,10},\w+$`, separator: ",", header: words("session timestamp item category"),
		columns: Columns{OfItem: words("category")},
	}, {
		name: "Diginetica", file: "train-item-views.csv", header: words("sessionId userId itemId timeframe eventdate"),
		columns: Columns{User: "sessionId", OfUser: words("userId"), Ignore: words("timeframe")}, // most userIds are NA
		millis:  "timeframe",
	}, {
		name: "RecBole", file: "*.inter", byName: true, header: words("user_id item_id"),
		itemFile: withExtension(".item"), userFile: withExtension(".user"),
	}, {
		name: "MovieLens CSV", file: "ratings.csv", byName: true, header: words("userId movieId rating timestamp"),
		itemFile: called("movies.csv"),
	}, {
		name: "MovieLens ratings.dat", file: "ratings.dat", firstLine: `^\d+::\d+::[\d.]+::\d+$`, separator: "::", header: ratingsHeader(),
	}, {
		name: "MovieLens u.data", file: "u.data", byName: true, firstLine: `^\d+\t\d+\t\d\t\d+$`, separator: "\t", header: ratingsHeader(),
	}, {
		name: "Deskdrop", file: "users_interactions.csv", header: words("eventType contentId personId sessionId userAgent"),
		columns: Columns{Ahead: words("userAgent userRegion userCountry")},
	}}
}

// fitsName reports whether a file is named as the format's is.
func (f format) fitsName(name string) bool {
	fits, _ := path.Match(f.file, name)
	return fits && f.file != ""
}

// formatWhere returns the first format that passes a test and may be in a file of this name, or the zero format.
func formatWhere(fileName string, passes func(format) bool) format {
	all := formats()
	if at := slices.IndexFunc(all, func(f format) bool { return (!f.byName || f.fitsName(fileName)) && passes(f) }); at >= 0 {
		return all[at]
	}
	return format{}
}

func formatOfHeader(fileName string, header columnNames) format {
	return formatWhere(fileName, func(f format) bool { return f.firstLine == "" && header.hasAll(f.header) })
}

func formatOfFirstLine(fileName, line string) format {
	return formatWhere(fileName, func(f format) bool { return f.firstLine != "" && regexp.MustCompile(f.firstLine).MatchString(line) })
}

// sideFormat describes a published side table.
type sideFormat struct {
	header        []string // names that its header has
	only          []string // if not nil, other columns are ignored
	listSeparator string
}

func sideFormatOf(header columnNames) sideFormat {
	for _, f := range []sideFormat{
		{header: strings.Fields("asin title brand also_buy"), only: strings.Fields("title category main_cat brand price")},
		{header: strings.Fields("asin title categories imUrl"), only: strings.Fields("title categories brand price")},
		{header: strings.Fields("movieId title genres"), listSeparator: "|"},
	} {
		if header.hasAll(f.header) {
			return f
		}
	}
	return sideFormat{}
}

// atomicName parts a name from RecBole's files, such as "genre:token_seq", into the field's name and what parts its values.
func atomicName(name string) (field, listSeparator string) {
	switch field, kind, _ := strings.Cut(name, ":"); kind {
	case "token", "float":
		return field, ""
	case "token_seq", "float_seq":
		return field, " "
	}
	return name, ""
}
