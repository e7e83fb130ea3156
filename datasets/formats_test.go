package datasets

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/recnb/recnb/internal/testenv"
)

// folderOf writes pairs of a name and a content, and opens the first file.
func folderOf(t *testing.T, files ...string) Source {
	dir := t.TempDir()
	for file := range slices.Chunk(files, 2) {
		write(t, filepath.Join(dir, file[0]), file[1])
	}
	return File(filepath.Join(dir, files[0]))
}

// spellFirst writes all that a log knows of its first event. A star marks a field that is known ahead.
func spellFirst(l *Log) string {
	words := []string{l.Users.ID(l.User[0]), l.Title(l.Item[0]), time.UnixMilli(l.Time[0]).UTC().Format("2006-01-02T15:04:05.999")}
	if l.Behaviour != nil {
		words = append(words, l.Behaviours.ID(l.Behaviour[0]))
	}
	if l.Label != nil {
		words = append(words, fmt.Sprint(l.Label[0]))
	}
	add := func(prefix string, fields Fields, row int32) {
		for _, f := range fields {
			if words = append(words, fmt.Sprint(prefix, f.Name, fields.Values(f.Name, int(row)))); f.Ahead {
				words[len(words)-1] += "*"
			}
		}
	}
	add("user.", l.UserFields, l.User[0])
	add("item.", l.ItemFields, l.Item[0])
	add("", l.Context, 0)
	return strings.Join(words, " ")
}

func TestPublishedFormats(t *testing.T) {
	const (
		profile = "userid,age_level,new_user_class_level \n1,3,\n"
		ratings = "userId,movieId,rating,timestamp\n1,2,4.0,1000000000\n"
		movies  = "movieId,title,genres\n2,\"Pier, The\",Drama|War\n"
	)
	for want, files := range map[string][]string{
		"1 2 2017-11-26T00:00:00 pv item.category[3]": {"any.gz", gzipped(t, "1,2,3,pv,1511654400\n")},
		"1 2 2014-08-09T00:00:00 favourite item.cat_id[3] item.seller_id[4] item.brand_id[]": {"any",
			"user_id,item_id,cat_id,seller_id,brand_id,time_stamp,action_type\n1,2,3,4,,1111,0\n1,2,3,4,,0809,3\n"},
		"1 3 2015-07-09T00:00:00 buy item.sel_ID[2] item.cat_ID[4]": {"any", "use_ID,sel_ID,ite_ID,cat_ID,act_ID,time\n1,2,3,4,1,20150709\n"},
		"1 2 2017-07-14T02:40:00 false user.age_level[3] user.new_user_class_level[] item.cate_id[5] item.customer[6] pid[7_8]*": {
			"raw_sample.csv", "user,time_stamp,adgroup_id,pid,nonclk,clk\n1,1500000000,2,7_8,1,0\n",
			"ad_feature.csv.gz", gzipped(t, "adgroup_id,cate_id,customer\n2,5,6\n"), "user_profile.csv", profile},
		"1 5 2017-07-14T02:40:00 pv user.age_level[3] user.new_user_class_level[] brand[9]": {
			"behavior_log.csv", "user,time_stamp,btag,cate,brand\n1,1500000000,pv,5,9\n", "user_profile.csv", profile},
		"1 2 2017-05-06T00:00:00 true user.cms_segid[0] item.cate_id[5] item.customer[6] pid[7]* click_sequence[9 8]*": {"any",
			"clk,time_stamp,userid,adgroup_id,pid,cate_id,customer,cms_segid,click_sequence\n1,2017-05-06 00:00:00,1,2,7,5,6,0,9^8\n"},
		"1 2 2017-07-14T02:40:00.117 view transactionid[]": {"any", "timestamp,visitorid,event,itemid,transactionid\n1500000000117,1,view,2,\n"},
		"A Mug 2017-07-14T00:00:00 item.category[Home Cups] item.brand[Elm] verified[true]": {
			"Cups_5.json.gz", gzipped(t, `{"overall":5.0,"verified":true,"reviewTime":"07 14, 2017","reviewerID":"A","asin":"B","reviewText":"ok","unixReviewTime":1499990400}`),
			"meta_Cups.json", `{"category":["Home","Cups"],"title":"Mug","also_buy":["C"],"brand":"Elm","asin":"B"}`},
		"1 214000002 2014-04-01T10:00:00.25 item.category[S]": {"any", "1,2014-04-01T10:00:00.250Z,214000002,S\n"},
		"1 3 2016-05-01T00:00:09.5 user.userId[NA]":           {"any", "sessionId;userId;itemId;timeframe;eventdate\n1;NA;2;60000;2016-05-01\n1;NA;3;9500;2016-05-01\n"},
		"1 Long Pier 2001-09-09T01:46:40 user.age[24] item.class[Drama War]": {
			"a.inter", "user_id:token\titem_id:token\ttimestamp:float\n1\t2\t1000000000\n", "a.user", "user_id:token\tage:token\n1\t24\n",
			"a.item", "item_id:token\tmovie_title:token_seq\tclass:token_seq\n2\tLong Pier\tDrama War\n"},
		"1 Pier, The 2001-09-09T01:46:40 item.genres[Drama War]": {"ml.zip", zipped(t, "ml/movies.csv", movies, "ml/ratings.csv", ratings, "ml/tags.csv", "")},
		"1 2 2001-09-09T01:46:40":                                {"mine.csv", ratings, "movies.csv", movies},
		"1 3 2001-09-09T01:46:40":                                {"any", "1::3::4::1000000000\n"},
		"1 4 2001-09-09T01:46:40":                                {"u.data", "1\t4\t4\t1000000000\n"},
	} {
		same(t, files[0], spellFirst(testenv.Must(folderOf(t, files...).Load())), want)
	}
}

func TestTableBesideTheFileIsInTheKey(t *testing.T) {
	for _, title := range []string{"Old", "New"} {
		source := folderOf(t, "a.inter", "user_id:token\titem_id:token\n1\t2\n", "a.item", "item_id:token\ttitle:token\n2\t"+title)
		same(t, "title", testenv.Must(source.Load()).Title(1), title)
	}
}

func TestTaobaoReportsStrayTimesAndACutLine(t *testing.T) {
	const text = "1,2,3,pv,1511539200\n1,3,3,pv,1511539199\n1,4,3,pv,-5\n1,5,3,buy,1512316799\n1,6,3,pv,1512316800\n1,7,3,p\n"
	l := testenv.Must(fileOf(t, text).Load())
	same(t, "events", spell(l), "1: 3 2 5 6")
	same(t, "note", strings.HasPrefix(l.Notes[1], "2 times lie outside the data set's period, 2017-11-25 to 2017-12-03"), true)
	same(t, "set aside", l.SetAside, []SetAside{
		{"events", "time over a year outside the data set's period", []int{3}},
		{"events", "the last line is cut off", []int{6}},
	})
	_, err := fileOf(t, text+"1,8,3,pv,1511539200\n").Load()
	testenv.WantError(t, err, "line 6, column 5", "4 cells")
}

func TestDeskdropIsReadFromItsArchiveAndNeverDownloaded(t *testing.T) {
	t.Setenv("RECNB_DATA", t.TempDir())
	_, err := Deskdrop().Load()
	testenv.WantError(t, err, "users_interactions.csv", "kaggle.com")

	write(t, filepath.Join(os.Getenv("RECNB_DATA"), "deskdrop", "users_interactions.csv.zip"), zipped(t, "users_interactions.csv",
		"timestamp,eventType,contentId,personId,sessionId,userAgent,userRegion,userCountry\n1500000000,VIEW,-2,-1,5,\"A, b\",NY,\n"))
	const want = "-1 -2 2017-07-14T02:40:00 VIEW userAgent[A, b]* userRegion[NY]* userCountry[]*"
	same(t, "event", spellFirst(testenv.Must(Deskdrop().Load())), want)
	same(t, "after a filter", spellFirst(testenv.Must(Deskdrop().KCore(1).Load())), want)
	same(t, "the archive is no departure", summary(Deskdrop())["Files"], "")
}

func TestLastFMBringsItsCandidates(t *testing.T) {
	t.Setenv("RECNB_DATA", t.TempDir())
	dir := filepath.Join(os.Getenv("RECNB_DATA"), "lastfm")
	write(t, filepath.Join(dir, "LastFM.txt"), "1 1 2\n2 3\n")
	same(t, "without the file", testenv.Must(LastFM().Load()).Candidates, nil)
	write(t, filepath.Join(dir, "LastFM_sample.txt"), "1 3\n2 2 1\n")
	same(t, "with it", testenv.Must(LastFM().Load()).Candidates, [][]int32{nil, {3}, {2, 1}})
}

// pickled writes a SciPy matrix with pickle's opcodes, as Python would.
func pickled(class string, arrays map[string][]int32) string {
	text := func(s string) string { return "\x8c" + string(byte(len(s))) + s }
	global := func(name string) string { return text("module") + text(name) + "\x93" }
	state := ""
	for name, values := range arrays {
		data := testenv.Must(binary.Append(nil, binary.LittleEndian, values))
		element := global("dtype") + text("i4") + "\x85R(K\x03" + text("<") + "tb"
		state += text(name) + global("_reconstruct") + ")R(K\x01)" + element + "\x89C" + string([]byte{byte(len(data))}) + string(data) + "tb"
	}
	return "\x80\x04" + global(class) + ")\x81}(" + state + "ub."
}

func TestCMLRetailRocket(t *testing.T) {
	t.Setenv("RECNB_DATA", t.TempDir())
	put := func(name, content string) {
		write(t, filepath.Join(os.Getenv("RECNB_DATA"), "cml-retailrocket", name+".pkl"), content)
	}
	put("train_mat_view", pickled("csr_matrix", map[string][]int32{"indptr": {0, 2, 3}, "indices": {4, 5, 4}, "data": {20, 10, 15}}))
	put("train_mat_cart", pickled("csr_matrix", map[string][]int32{"indptr": {0, 1, 1}, "indices": {4}, "data": {30}}))
	put("train_mat_buy", pickled("csr_matrix", map[string][]int32{"indptr": {0, 0, 1}, "indices": {4}, "data": {16}}))
	test := pickled("coo_matrix", map[string][]int32{"row": {0, 1}, "col": {4, 6}, "data": {1, 1}})
	put("test_mat", test)
	l := testenv.Must(CMLRetailRocket().Load())
	same(t, "histories", spell(l), "0: 5 4 4 4; 1: 4 4 6")
	same(t, "behaviours", pick(l.Behaviours.IDs(), l.Behaviour), strings.Fields("view view cart buy view buy buy"))
	same(t, "parts", testenv.Must(CMLRetailRocket().DefaultSplit().Assign(l)), []Part{Train, Train, Valid, Test, Train, Valid, Test})
	same(t, "new items", l.Overlap.NewItems, 1)
	for want, content := range map[string]string{"whole pickle": test[:50], "COO or CSR": "\x80\x04K\x01.",
		"longer than the rest": "\x80\x04\x8e\x00\x00\x00\x00\x00\x01\x00\x00."} {
		put("test_mat", content)
		_, err := CMLRetailRocket().Load()
		testenv.WantError(t, err, "test_mat.pkl", want)
	}
}
