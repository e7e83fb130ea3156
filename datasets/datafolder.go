package datasets

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/recnb/recnb/internal/config"
)

// Taobao is 100 million views, carts, favourites and purchases, with the item field category.
func Taobao() Source { return fromTianchi("Taobao", "taobao", 649, "UserBehavior.csv") }

// Tmall is the log of the IJCAI-15 contest, dated by day, with the item fields cat_id, seller_id and brand_id.
func Tmall() Source { return fromTianchi("Tmall", "tmall", 42, "user_log_format1.csv") }

// Alipay is the clicks and purchases of the IJCAI-16 contest, dated by day, with the item fields sel_ID and cat_ID.
func Alipay() Source { return fromTianchi("Alipay", "alipay", 53, "ijcai2016_taobao.csv") }

// Alimama is 26 million impressions of advertisements, with their labels and the fields of advertisements and users.
// If behavior_log.csv is in its folder too, users also get the fields earlier_cate and earlier_brand.
func Alimama() Source {
	return fromTianchi("Alimama", "alimama", 56, "raw_sample.csv", "ad_feature.csv", "user_profile.csv")
}

func fromTianchi(title, folder string, number int, files ...string) Source {
	return Source{origin: inDataFolder{title: title, folder: folder, files: files, credit: "Alibaba, on Tianchi",
		page: fmt.Sprint("https://tianchi.aliyun.com/dataset/", number)}}
}

// Amazon is the 5-core of one category's reviews from 2014, such as "Electronics" or "Books", with titles and the item
// fields categories, brand and price.
func Amazon(category string) Source {
	return Source{origin: inDataFolder{title: "Amazon " + category, folder: "amazon", credit: "McAuley et al.",
		files: []string{"reviews_" + category + "_5.json", "meta_" + category + ".json"},
		page:  "https://snap.stanford.edu/data/amazon/productGraph/categoryFiles/"}}
}

// inDataFolder is a data set in a published format that a user puts in the data folder, because it is large or its host asks
// for an account.
type inDataFolder struct {
	title, folder string
	credit, page  string
	files         []string // the events, then the side tables that their format brings along
}

func (set inDataFolder) name() string { return set.title }

// find returns the path of the events, if all files are there.
func (set inDataFolder) find() (events string, err error) {
	root, err := config.DataDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(root, set.folder)
	for _, name := range set.files {
		in, found, err := findPacked(dir, name)
		if err != nil {
			return "", err
		}
		if !found {
			return "", fmt.Errorf("%w: %s needs the file %s in %s, plain or as .gz or .zip; get it by hand from %s",
				ErrMissing, set.title, name, config.Shown(dir), set.page)
		}
		events = cmp.Or(events, in.path)
	}
	return events, nil
}

func (set inDataFolder) locate() (located, error) {
	events, err := set.find()
	if err != nil {
		return located{}, err
	}
	data, err := file{path: events}.locate()
	data.about = []fact{{"Credit", set.credit}, {"Terms", "see " + set.page}}
	return data, err
}
